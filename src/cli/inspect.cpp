#include <algorithm>

#include "cli/commands/key_search.hpp"
#include "cli/commands/registry.hpp"
#include "cli/leftovers.hpp"
#include "cli/print.hpp"
#include "cli/verb.hpp"
#include "core/base/output_file.hpp"

namespace fetool::cli {
namespace {

// Reads to the end, so that damage anywhere is found. A protected file needs no passphrase.
Json inspect_file(FileReader& file) {
  const Header& header = file.header();
  const Workflow& workflow = workflow_of(header, file.name());
  const FileKind& kind = *workflow.find_kind(header.kind);
  const Description description =
      at_place(file.name(), [&] { return workflow.describe(header.setup); });
  while (file.next_fields()) {
  }
  Json report{
      {"file", file.name()},           {"kind", header.kind},
      {"version", container::version}, {"scheme", header.setup.scheme},
      {"setup", header.setup.id},      {"holder", kind.holder},
      {"secret", kind.secret},         {"protected", file.is_protected()},
      {"bytes", file.bytes_read()},    {"security_bits", description.facts.at("security_bits")},
      {"params", header.setup.params}, {"details", header.details}};
  if (workflow.inspect_state != nullptr && file.source().path()) {
    report["state"] = workflow.inspect_state(file);
  }
  return report;
}

void add_rows(Table& rows, const Json& object, const std::string& indent) {
  for (const auto& field : object.items()) {
    if (!field.value().is_object()) {
      rows.push_back({indent + field.key(), plain_text(field.value())});
    } else if (!field.value().empty()) {
      rows.push_back({indent + field.key()});
      add_rows(rows, field.value(), indent + "  ");
    }
  }
}

int run_inspect(const Request& request, Console& /*console*/) {
  std::vector<std::string> paths = request.operands;
  paths.insert(paths.end(), request.key_paths.begin(), request.key_paths.end());
  if (paths.empty()) {
    paths.emplace_back("-");
  }
  OutputFile out("-", {});
  bool is_first = true;
  const auto report_on = [&](FileReader& file) {
    const Json report = inspect_file(file);
    Table rows;
    add_rows(rows, report, "");
    const std::string gap = std::exchange(is_first, false) ? "" : "\n";
    out.write(bytes_of(request.json ? json_line(report) + '\n' : gap + format_table(rows)));
  };
  for (const std::string& path : paths) {
    // A message that is named lies in no folder of keys, and there may be thousands.
    if (std::error_code ignored;
        path.ends_with(".key") || !std::filesystem::is_regular_file(path, ignored)) {
      settle_around_keys(path);
    }
    if (!names_folder(path)) {
      for_each_file_in(path, report_on);
      continue;
    }
    FoundKeys found = find_keys({path});
    if (found.unreadable) {
      std::rethrow_exception(found.unreadable);
    }
    std::ranges::for_each(found.keys, report_on);
  }
  if (is_first) {
    throw bad_input("{}: holds no keys", paths.front());
  }
  out.commit();
  return success;
}

}  // namespace

Verb inspect_verb() {
  return {.name = "inspect",
          .summary = "check a file for damage, and say what it is and who may hold it",
          .usage = "[FILE or FOLDER...]",
          .example =
              "fetool setup rlwe --length 3 --bound-x 100 --bound-y 10 -o keys\n"
              "fetool inspect keys/master.key",
          .run = run_inspect,
          .takes_keys = true};
}

}  // namespace fetool::cli
