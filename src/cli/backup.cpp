#include <algorithm>

#include "cli/commands/call.hpp"
#include "cli/commands/dispatch.hpp"
#include "cli/commands/hints.hpp"
#include "cli/commands/key_search.hpp"
#include "cli/commands/registry.hpp"
#include "cli/leftovers.hpp"
#include "cli/print.hpp"
#include "cli/verb.hpp"
#include "core/base/text.hpp"
#include "core/protocol/backup/restore.hpp"
#include "core/protocol/backup/snapshot.hpp"

#define BACK_UP_A_SERVER                                   \
  "fetool setup iris --layout daugman -o site\n"           \
  "fetool enroll -k site --id alice examples/alice.json\n" \
  "fetool backup -k site/server -o server.bak"

namespace fetool::cli {
namespace {

std::filesystem::path folder_to_back_up(const Request& request) {
  if (request.key_paths.size() != 1 || !request.operands.empty()) {
    throw usage_error(
        "backup needs one -k, with a party's folder or the whole folder, and no input");
  }
  const std::filesystem::path named = request.key_paths.front();
  const std::filesystem::path folder =
      named.filename() == party_key_name ? folder_of(named) : named;
  if (backup::party_folders(folder).empty()) {
    find_keys(request.key_paths);  // It says what is wrong with a path that is missing.
    throw bad_input("{}: is not the folder of a party, nor of several", named.string())
        .with_hint("a key file is backed up by copying it, with any KEY.state beside it");
  }
  return folder;
}

int run_backup(const Request& request, Console& console) {
  const std::filesystem::path folder = folder_to_back_up(request);
  std::deque<FileReader> keys;
  std::vector<std::string> read_files;
  for (const std::filesystem::path& party : backup::party_folders(folder)) {
    const FileReader& key = keys.emplace_back(Source::open(folder / party / party_key_name));
    workflow_of(key.header(), key.name());
    read_files.insert(read_files.end(), {key.name(), folder / party / party_database_name,
                                         folder / party / party_identity_name});
  }
  check_file_roles(request, {}, read_files);
  OutputFile out(request.output.value_or("-"), {.secret = true, .replace = request.force});
  if (out.is_terminal()) {
    throw usage_error("a backup is binary, and will not be written to a terminal")
        .with_hint("use -o FILE or a pipe");
  }

  Passphrase passphrase = passphrase_from(request.passphrase_file, console);
  const auto locked = std::ranges::find_if(keys, &FileReader::is_protected);
  if (locked != keys.end()) {
    // Tried, or a slip in typing it would show only on the day of the restore.
    locked->unlock(passphrase);
    locked->fields();
    passphrase.keep_salt_of(backup::protection_of(*locked));
  }
  const bool protect =
      locked != keys.end() || request.passphrase_file || request.options.has(protect_option.name);
  if (protect) {
    passphrase.new_protection(out.name());  // So that no prompt waits with a lock held.
  }
  backup::Snapshot(folder, keys.front().header().setup).write(out, protect ? &passphrase : nullptr);
  out.commit();
  console.note(fmt::format("backed up {} to {}", folder.string(), out.name()));
  return success;
}

int run_restore(const Request& request, Console& console) {
  if (request.output.value_or("-") == "-") {
    throw usage_error("restore needs -o, with the folder to write");
  }
  const std::string path = single_operand(request).value_or("-");
  check_file_roles(request, {}, {path});
  FileReader file(Source::open(path));
  const Workflow& workflow = workflow_of(file.header(), file.name());
  file.expect(backup::kind.name, file.header().setup);
  Passphrase passphrase = passphrase_from(request.passphrase_file, console);
  settle_around_keys(*request.output);
  const backup::Restored restored =
      backup::restore(*workflow.protocol, file, passphrase, *request.output, request.force);

  const std::string reminder =
      "removals and revocations since then are undone, and must be repeated, as must enrolments";
  if (request.json) {
    print_json(
        {{"folder", *request.output}, {"made", restored.made}, {"parties", restored.parties}});
    console.warn(reminder);
  } else {
    print(escape_unprintable(fmt::format("restored {} from the backup of {}; {}",
                                         join(restored.parties, ", "), restored.made, reminder)) +
          '\n');
  }
  if (restored.undid_rekeying) {
    console.warn(
        "the gallery has been re-keyed since, so this backup is useless unless every party that "
        "holds a key goes back to before that too");
  }
  if (restored.lacking) {
    console.note(explain(*restored.lacking));
  }
  return success;
}

}  // namespace

Verb backup_verb() {
  return {.name = "backup",
          .summary = "save a party's folder, or the whole folder, while it is in use",
          .usage = "-k SITE[/PARTY] [-o FILE]",
          .example = BACK_UP_A_SERVER,
          .options = [] { return OptionSpecs{protect_option}; },
          .run = run_backup,
          .takes_keys = true,
          .takes_output = true};
}

Verb restore_verb() {
  return {
      .name = "restore",
      .summary = "make a folder again from its backup",
      .usage = "[FILE] -o FOLDER",
      .example = BACK_UP_A_SERVER "\nrm -r site/server\nfetool restore server.bak -o site/server",
      .run = run_restore,
      .takes_output = true};
}

}  // namespace fetool::cli
