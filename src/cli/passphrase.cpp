#include <algorithm>

#include "cli/commands/dispatch.hpp"
#include "cli/commands/key_search.hpp"
#include "cli/commands/registry.hpp"
#include "cli/leftovers.hpp"
#include "cli/verb.hpp"
#include "core/format/file_writer.hpp"
#include "core/format/passphrase_change.hpp"
#include "core/protocol/party.hpp"
#include "core/store/key_state.hpp"

namespace fetool::cli {
namespace {

OptionSpecs passphrase_options() {
  return {{"new-passphrase-file", "FILE", "read the new passphrase from here, not a prompt"},
          {"remove", "", "leave the secrets unprotected"}};
}

// The old passphrase, and the new one unless it is being removed.
class PassphraseChange {
 public:
  PassphraseChange(const Request& request, Console& console)
      : has_old_file_(request.passphrase_file.has_value()),
        has_new_file_(request.options.has("new-passphrase-file")),
        old_(passphrase_from(request.passphrase_file, console)) {
    if (has_new_file_) {
      new_ = passphrase_from(request.options.text("new-passphrase-file"), console);
    } else if (!request.options.has("remove")) {
      const auto ask = [&console](const std::string& file, bool /*is_new*/) {
        return console.ask_passphrase(file, true);
      };
      new_.emplace(ask, true);
    }
  }

  // Reads all of the file, and asks for whichever passphrases its change will need.
  void rehearse(const std::string& path) {
    for (FileReader file = open(path); file.next_fields();) {
    }
    if (new_) {
      new_->new_protection(path);
    }
  }

  // Another command may have rewritten the key while a prompt waited: a re-keying adds to a
  // party's. So it is read again, under the lock that such a command takes.
  void apply(const std::string& path, bool is_party_key) {
    const std::string store_path = is_party_key ? (folder_of(path) / party_database_name).string()
                                                : store::KeyState::path_for(path);
    std::optional<store::Database> database;
    std::optional<store::Transaction> one_at_a_time;
    if (std::filesystem::exists(store_path)) {
      one_at_a_time.emplace(
          database.emplace(store_path, is_party_key ? store::party_schema() : store::key_schema(),
                           store::Database::Opening::existing));
    }
    FileReader file = open(path);
    OutputFile draft(path, {.secret = true, .replace = true});
    FileWriter out(draft, file.header(), new_ ? &*new_ : nullptr, path);
    while (auto chunk = file.next_fields()) {
      out.chunk(chunk->rest());
    }
    out.finish();
    draft.commit();
  }

 private:
  static FileReader unlocked(const std::string& path, Passphrase& passphrase) {
    FileReader file(Source::open(path));
    file.unlock(passphrase);
    return file;
  }

  static bool opens(const std::string& path, Passphrase& passphrase) {
    FileReader file = unlocked(path, passphrase);
    try {
      file.next_fields();
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  // An interrupted run may have given the file its new passphrase already. Nobody is prompted for
  // the new one before the old unless the mark of such a run is there.
  FileReader open(const std::string& path) {
    const bool is_changed = new_ && (has_new_file_ || is_in_passphrase_change(path)) &&
                            !(has_old_file_ && opens(path, old_)) && opens(path, *new_);
    return unlocked(path, is_changed ? *new_ : old_);
  }

  bool has_old_file_;
  bool has_new_file_;
  Passphrase old_;
  std::optional<Passphrase> new_;
};

int run_passphrase(const Request& request, Console& console) {
  std::vector<std::string> paths = request.key_paths;
  paths.insert(paths.end(), request.operands.begin(), request.operands.end());
  const bool remove = request.options.has("remove");
  if (paths.empty() || (remove && request.options.has("new-passphrase-file"))) {
    throw usage_error("passphrase needs -k, and takes a new passphrase or --remove, not both");
  }
  check_file_roles(request, passphrase_options(), paths);
  std::ranges::for_each(request.operands, settle_around_keys);
  FoundKeys found = find_keys(with_tokens(paths));
  if (found.unreadable) {
    std::rethrow_exception(found.unreadable);
  }
  // Every file is tried before any is replaced, so a wrong passphrase changes nothing.
  PassphraseChange change(request, console);
  std::vector<const FileReader*> secrets;
  for (const FileReader& file : found.keys) {
    if (!workflow_of(file.header(), file.name()).find_kind(file.header().kind)->secret) {
      continue;
    }
    if (!file.source().path()) {
      throw usage_error(
          "{}: a passphrase is changed in place, so name a file that holds this key alone",
          file.name());
    }
    change.rehearse(file.name());
    secrets.push_back(&file);
  }
  if (secrets.empty()) {
    throw bad_input("{}: holds no secret to protect", paths.front());
  }
  for (const FileReader* file : secrets) {
    if (secrets.size() > 1 && !is_in_passphrase_change(file->name())) {
      OutputFile(passphrase_change_mark(file->name()), {.replace = true}).commit();
    }
  }
  for (const FileReader* file : secrets) {
    change.apply(file->name(), file->header().kind == "party-key");
    console.note(fmt::format("{} is {} protected", file->name(), remove ? "no longer" : "now"));
  }
  for (const FileReader* file : secrets) {
    std::filesystem::remove(passphrase_change_mark(file->name()));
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
