// fetool_rewrite spoils the files of a test's own setup, for tests/damage/sweep.
//   kinds SCHEME                the kinds of file that the scheme has
//   kinds-in FOLDER FILE        the file's kind, and then those of the messages inside it
//   list FOLDER FILE            the names of the changes that suit the file
//   copy FOLDER NEW             copies the folder
//   copy FOLDER NEW CHANGE FILE...   the same, with the change made to each file that it suits
#include <algorithm>

#include <fmt/format.h>

#include "cli/commands/registry.hpp"
#include "container.hpp"
#include "core/protocol/protocol.hpp"

namespace fetool::damage {
namespace {

// The key of every party under `folder` that has no passphrase.
std::vector<Identity> parties_in(const fs::path& folder) {
  std::vector<Identity> parties;
  for (const fs::path& path : fs::recursive_directory_iterator(folder)) {
    if (path.filename() == "party.key") {
      const Container key(read_file(path), {});
      const Json& details = key.header["details"];
      Seed seed;
      std::ranges::copy_n(key.chunks[0].bytes.begin(), std::ssize(seed), seed.begin());
      if (key.encrypted_end.empty()) {
        parties.emplace_back(text_field(details, "name"), text_field(details, "party"), seed);
      }
    }
  }
  return parties;
}

bool is_store(const fs::path& path) {
  return path.extension() == ".db" || path.extension() == ".state";
}

// Each party's key and store count as kinds of their own.
void print_kinds(const Workflow& workflow) {
  for (const FileKind& kind : workflow.kinds) {
    if (kind.name != "party-key") {
      fmt::print("{}\n", kind.name);
    }
  }
  if (workflow.protocol != nullptr) {
    for (const Role& role : workflow.protocol->roles) {
      fmt::print("party-key of {}\n", role.name);
      if (role.kind != Role::shard) {
        fmt::print("store of {}\n", role.name);
      }
    }
  } else if (workflow.name != "function-hiding") {
    fmt::print("key-state\n");
  }
}

void print_kinds_in(std::string_view bytes) {
  const Container file(bytes, {});
  const std::string party = file.header["details"].value("party", "");
  const std::string kind = text_field(file.header, "kind");
  fmt::print("{}\n", kind == "party-key" ? "party-key of " + party : kind);
  for (const Container::Chunk& chunk : file.chunks) {
    if (is_container(chunk.bytes)) {
      print_kinds_in(chunk.bytes);
    }
  }
}

// fetool changes only its stores in place, so other files can be shared. But it refuses a key
// that has two names.
void copy_folder(const fs::path& from, const fs::path& to) {
  fs::remove_all(to);
  fs::create_directory(to);
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(from)) {
    const fs::path target = to / entry.path().lexically_relative(from);
    if (entry.is_directory()) {
      fs::create_directory(target);
    } else if (is_store(target) || target.extension() == ".key") {
      fs::copy_file(entry, target);
    } else {
      fs::create_hard_link(entry, target);
    }
  }
}

void run(const std::vector<std::string>& words) {
  const std::string& verb = words.at(0);
  if (verb == "kinds") {
    print_kinds(workflow_named(words.at(1)));
    return;
  }
  const fs::path folder = words.at(1);
  const std::vector<Identity> parties = parties_in(folder);
  const auto changes_of = [&](const std::string& file) {
    return is_store(file) ? store_changes(folder / file)
                          : container_changes(folder / file, parties);
  };
  if (verb == "list") {
    for (const Change& change : changes_of(words.at(2))) {
      fmt::print("{}\n", change.name);
    }
  } else if (verb == "copy") {
    copy_folder(folder, words.at(2));
    for (std::size_t file = 4; file < words.size(); ++file) {
      const Changes changes = changes_of(words[file]);
      const auto found = std::ranges::find(changes, words[3], &Change::name);
      if (found != changes.end()) {
        found->write(fs::path(words[2]) / words[file]);
      } else if (words.size() == 5) {
        throw std::invalid_argument("no such change: " + words[3]);
      }
    }
  } else if (const fs::path file = folder / words.at(2); !is_store(file)) {
    print_kinds_in(read_file(file));
  } else if (file.extension() == ".db") {
    fmt::print("store of {}\n", file.parent_path().filename().string());
  } else {
    fmt::print("key-state\n");
  }
}

}  // namespace
}  // namespace fetool::damage

int main(int argc, char** argv) {
  try {
    fetool::damage::run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "fetool_rewrite: %s\n", error.what());
    return 1;
  }
}
