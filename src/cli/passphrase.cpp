#include "cli/verb.hpp"
#include "core/format/file_writer.hpp"
#include "core/workflows/dispatch.hpp"
#include "core/workflows/key_search.hpp"
#include "core/workflows/registry.hpp"

namespace fetool::cli {
namespace {

OptionSpecs passphrase_options() {
  return {{"new-passphrase-file", "FILE", "read the new passphrase from here, not a prompt"},
          {"remove", "", "leave the secrets unprotected"}};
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
  // Every file is rewritten before any is replaced, so a wrong passphrase changes nothing.
  std::deque<OutputFile> rewritten;
  for (FileReader& file : found.keys) {
    if (!workflow_of(file.header(), file.name()).find_kind(file.header().kind)->secret) {
      continue;
    }
    if (!file.source().path()) {
      throw usage_error("{}: a passphrase is changed in place, so name a file", file.name());
    }
    file.unlock(old_passphrase);
    rewritten.emplace_back(*file.source().path(), OutputPolicy{.secret = true, .replace = true});
    FileWriter out(rewritten.back(), file.header(), remove ? nullptr : &new_passphrase,
                   file.name());
    while (auto chunk = file.next_fields()) {
      out.chunk(chunk->rest());
    }
    out.finish();
  }
  if (rewritten.empty()) {
    throw bad_input("{}: holds no secret to protect", paths.front());
  }
  for (OutputFile& file : rewritten) {
    file.commit();
    console.note(fmt::format("{} is {} protected", file.name(), remove ? "no longer" : "now"));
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
