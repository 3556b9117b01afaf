#include "cli/verb.hpp"
#include "core/format/file_writer.hpp"
#include "core/workflows/dispatch.hpp"
#include "core/workflows/key_search.hpp"
#include "core/workflows/parties/party.hpp"
#include "core/workflows/registry.hpp"

namespace fetool::cli {
namespace {

OptionSpecs passphrase_options() {
  return {{"new-passphrase-file", "FILE", "read the new passphrase from here, not a prompt"},
          {"remove", "", "leave the secrets unprotected"}};
}

// A file under its new passphrase, or under none, ready to take the place of the old.
struct Rewritten {
  Rewritten(FileReader& file, Passphrase& old_passphrase, Passphrase* new_passphrase)
      : path(file.source().path().value()),
        is_party_key(file.header().kind == "party-key"),
        draft(path, {.secret = true, .replace = true}) {
    file.unlock(old_passphrase);
    FileWriter out(draft, file.header(), new_passphrase, file.name());
    while (auto chunk = file.next_fields()) {
      out.chunk(chunk->rest());
    }
    out.finish();
  }

  std::filesystem::path path;
  bool is_party_key;
  OutputFile draft;
};

// A re-keying may have added a key to a party's file while a prompt waited. So that file is read
// again, under the lock that a re-keying takes.
void replace_file(Rewritten& file, Passphrase& old_passphrase, Passphrase* new_passphrase) {
  const auto store_path = folder_of(file.path) / party_database_name;
  if (!file.is_party_key || !std::filesystem::exists(store_path)) {
    file.draft.commit();
    return;
  }
  const store::Database database(store_path, store::party_schema(),
                                 store::Database::Opening::existing);
  const store::Transaction one_at_a_time(database);
  FileReader current(Source::open(file.path));
  Rewritten(current, old_passphrase, new_passphrase).draft.commit();
}

int run_passphrase(const Request& request, Console& console) {
  std::vector<std::string> paths = request.key_paths;
  paths.insert(paths.end(), request.operands.begin(), request.operands.end());
  const bool remove = request.options.has("remove");
  if (paths.empty() || (remove && request.options.has("new-passphrase-file"))) {
    throw usage_error("passphrase needs -k, and takes a new passphrase or --remove, not both");
  }
  check_file_roles(request, passphrase_options(), paths);
  FoundKeys found = find_keys(with_tokens(paths));
  if (found.unreadable) {
    std::rethrow_exception(found.unreadable);
  }
  Passphrase old_passphrase = passphrase_from(request.passphrase_file, console);
  Passphrase new_passphrase = passphrase_from(request.options.text("new-passphrase-file"), console);
  Passphrase* const protection = remove ? nullptr : &new_passphrase;
  // Every file is rewritten before any is replaced, so a wrong passphrase changes nothing.
  std::deque<Rewritten> rewritten;
  for (FileReader& file : found.keys) {
    if (!workflow_of(file.header(), file.name()).find_kind(file.header().kind)->secret) {
      continue;
    }
    if (!file.source().path()) {
      throw usage_error(
          "{}: a passphrase is changed in place, so name a file that holds this key alone",
          file.name());
    }
    rewritten.emplace_back(file, old_passphrase, protection);
  }
  if (rewritten.empty()) {
    throw bad_input("{}: holds no secret to protect", paths.front());
  }
  for (Rewritten& file : rewritten) {
    replace_file(file, old_passphrase, protection);
    console.note(
        fmt::format("{} is {} protected", file.draft.name(), remove ? "no longer" : "now"));
  }
  return success;
}

}  // namespace

Verb passphrase_verb() {
  return {.name = "passphrase",
          .summary = "set, change or remove the passphrase of keys, party folders and tokens",
          .usage = "-k KEYS [FILE...]",
          .example =
              "fetool setup rlwe --length 3 --bound-x 100 --bound-y 10 -o keys\n"
              "head -c 18 /dev/urandom | base64 > passphrase.txt\n"
              "fetool passphrase -k keys/master.key --new-passphrase-file passphrase.txt",
          .options = passphrase_options,
          .run = run_passphrase,
          .takes_keys = true};
}

}  // namespace fetool::cli
