#include "cli/commands/key_search.hpp"

#include <algorithm>

#include <unistd.h>

#include "cli/commands/call.hpp"
#include "cli/commands/registry.hpp"
#include "core/protocol/party.hpp"
#include "core/store/database.hpp"

namespace fetool {
namespace {

namespace fs = std::filesystem;

// False also where the user may not look, as in another party's folder.
bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

std::vector<fs::path> sorted_entries(const fs::path& folder) {
  std::vector<fs::path> entries;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (!entry.path().filename().string().starts_with('.')) {
      entries.push_back(entry.path());
    }
  }
  std::ranges::sort(entries);
  return entries;
}

// Whether a fetool file may be of this kind. A damaged one may be of any.
bool may_be(const std::string& path, std::string_view kind) {
  if (!is_file(path) || access(path.c_str(), R_OK) != 0) {
    return false;
  }
  Source source = Source::open(path);
  try {
    return is_container(source) && FileReader(std::move(source)).header().kind == kind;
  } catch (const Error&) {
    return true;
  }
}

// `verb` is empty unless the keys are for a step.
void search_folder(const fs::path& folder, std::string_view verb, FoundKeys& found) {
  if (is_file(folder / party_key_name)) {
    found.keys.emplace_back(Source::open(folder / party_key_name));
    return;
  }
  std::size_t client_keys = 0;
  for (const fs::path& entry : sorted_entries(folder)) {
    if (verb == "decrypt" && entry.extension() != ".key" && entry.extension() != ".ct" &&
        may_be(entry, "key-share")) {
      for_each_file_in(entry, [&](FileReader& share) { found.keys.push_back(std::move(share)); });
      continue;
    }
    try {
      if (entry.extension() == ".key" && is_file(entry)) {
        if (verb.empty() || client_keys < 2 || !entry.filename().native().starts_with("client-")) {
          const FileReader& key = found.keys.emplace_back(Source::open(entry));
          client_keys += key.header().kind == "client-key" ? 1 : 0;
        }
      } else if (is_file(entry / party_key_name)) {
        // Devices that were added later have other names, and act only when -k names them.
        FileReader key(Source::open(entry / party_key_name));
        if (entry.filename() == party_of(key.header())) {
          found.keys.push_back(std::move(key));
          found.whole_folder = true;
        }
      }
    } catch (const Error&) {
      found.unreadable = std::current_exception();
    }
  }
}

// What the file is for; nothing if it is not fetool's. One that cannot be read might be any key,
// and a ciphertext under a label can no more be made again than a key can.
std::optional<FileKind::Use> use_of(const fs::path& path) {
  Source source = Source::open(path);
  if (!is_container(source)) {
    return std::nullopt;
  }
  try {
    const FileReader file(std::move(source));
    const Header& header = file.header();
    const FileKind::Use use = workflow_of(header, file.name()).find_kind(header.kind)->use;
    return header.details.contains("label") ? FileKind::issued_key : use;
  } catch (const Error&) {
    return FileKind::issued_key;
  }
}

bool holds_only_tokens(const fs::path& folder) {
  return folder.filename() == "tokens" && fs::is_directory(folder) &&
         std::ranges::all_of(sorted_entries(folder),
                             [](const fs::path& entry) { return entry.extension() == ".token"; });
}

// Messages travel, and so do the keys that `decrypt` takes any number of. All else is stored.
bool is_stored(const FileReader& file) {
  const Header& header = file.header();
  const Workflow& workflow = workflow_of(header, file.name());
  return file.source().path() && workflow.find_kind(header.kind)->use != FileKind::message &&
         std::ranges::none_of(workflow.commands, [&](const Command& command) {
           return command.verb == "decrypt" && command.party == header.kind;
         });
}

}  // namespace

bool names_folder(const std::string& path) {
  std::error_code ignored;
  return path != "-" && fs::is_directory(path, ignored);
}

void for_each_file_in(const std::string& path, const std::function<void(FileReader&)>& use) {
  FileStream stream(Source::open(path), CopyTo::memory);
  std::optional<FileReader> file = stream.file();
  if (is_stored(*file)) {
    file->require_alone();
    use(*file);
    return;
  }
  for (; file; file = stream.next_file()) {
    use(*file);
  }
}

FoundKeys find_keys(const std::vector<std::string>& paths) {
  return find_keys_for("", paths);
}

FoundKeys find_keys_for(std::string_view verb, const std::vector<std::string>& paths) {
  FoundKeys found;
  for (const std::string& path : paths) {
    if (names_folder(path)) {
      search_folder(path, verb, found);
    } else {
      for_each_file_in(path, [&](FileReader& key) { found.keys.push_back(std::move(key)); });
    }
  }
  return found;
}

std::vector<std::string> with_folders_opened(const std::vector<std::string>& paths) {
  std::vector<std::string> all;
  for (const std::string& path : paths) {
    if (!names_folder(path)) {
      all.push_back(path);
      continue;
    }
    const auto before = std::ssize(all);
    for (const auto& entry : fs::directory_iterator(path)) {
      if (!entry.path().filename().native().starts_with('.') &&
          (entry.path().extension() == ".ct" || may_be(entry.path(), "ciphertext"))) {
        all.push_back(entry.path());
      }
    }
    if (std::ssize(all) == before) {
      throw bad_input("{}: holds no ciphertexts", path);
    }
    std::sort(all.begin() + before, all.end());
  }
  return all;
}

std::vector<std::string> with_tokens(const std::vector<std::string>& paths) {
  std::vector<std::string> all = paths;
  for (const fs::path path : paths) {
    if (std::error_code ignored; fs::is_directory(path / "tokens", ignored)) {
      std::ranges::copy_if(sorted_entries(path / "tokens"), std::back_inserter(all),
                           [](const fs::path& entry) { return entry.extension() == ".token"; });
    }
  }
  return all;
}

std::vector<fs::path> earlier_setup(const fs::path& folder) {
  std::vector<fs::path> entries;
  if (!fs::is_directory(folder)) {
    return entries;
  }
  for (const fs::path& entry : sorted_entries(folder)) {
    const bool is_party = is_file(entry / party_key_name);
    const bool is_key =
        entry.extension() == ".key" && is_file(entry) && use_of(entry) == FileKind::setup_key;
    if (is_party || is_key || holds_only_tokens(entry)) {
      entries.push_back(entry);
    }
    if (is_key && is_file(entry.string() + ".state")) {
      entries.emplace_back(entry.string() + ".state");
    }
  }
  return entries;
}

bool is_irreplaceable(const std::string& path) {
  if (is_stream(path) || !is_file(path)) {
    return false;
  }
  return use_of(path).value_or(FileKind::message) != FileKind::message ||
         store::is_database(Source::open(path).peek(16));
}

}  // namespace fetool
