#include <algorithm>

#include <fmt/format.h>

#include "cli/commands/presets.hpp"
#include "cli/commands/registry.hpp"
#include "cli/print.hpp"
#include "cli/verb.hpp"
#include "core/base/text.hpp"

namespace fetool::cli {
namespace {

std::vector<Options> listed_settings(const Workflow& workflow) {
  std::vector<Options> settings = workflow.listed;
  if (settings.empty()) {
    for (const std::string& name : preset_names(workflow.name)) {
      settings.push_back({{"params", name}});
    }
  }
  return settings;
}

// A column for each setting. Rows are matched by name, as not every setting has every fact.
void add_column(Table& table, std::size_t column, const Table& rows) {
  for (const auto& row : rows) {
    auto found = std::ranges::find(table, row[0], [](const auto& cells) { return cells[0]; });
    if (found == table.end()) {
      found = table.insert(table.end(), {row[0]});
    }
    found->resize(column + 1);
    found->back() = row[1];
  }
}

std::string list_workflow(const Workflow& workflow, bool json) {
  std::string lines;
  Table table;
  std::size_t column = 0;
  for (const Options& options : listed_settings(workflow)) {
    const Setup setup =
        Setup::with_fresh_id(std::string(workflow.name), workflow.choose_params(options));
    const Description description = workflow.describe(setup);
    Json report{{"scheme", workflow.name}};
    if (const auto preset = options.text("params")) {
      report["preset"] = *preset;
    }
    report["options"] = Json::object();
    Table rows;
    for (const std::string& name : options.names()) {
      report["options"][name] = *options.text(name);
      rows.push_back({"--" + name, *options.text(name)});
    }
    report.update(description_to_json(description));
    lines += json_line(report) + '\n';
    add_column(table, ++column, rows);
    add_column(table, column, description_rows(description));
  }
  std::ranges::stable_partition(table, [](const auto& row) { return row[0].starts_with("--"); });
  return json ? lines
              : fmt::format("{}: {}\n\n{}", workflow.name, workflow.summary, format_table(table));
}

int run_params(const Request& request, Console& /*console*/) {
  std::vector<std::string> sections;
  if (const auto name = single_operand(request)) {
    sections.push_back(list_workflow(workflow_named(*name), request.json));
  } else {
    for (const Workflow& workflow : all_workflows()) {
      sections.push_back(list_workflow(workflow, request.json));
    }
  }
  print(join(sections, request.json ? "" : "\n"));
  return success;
}

}  // namespace

Verb params_verb() {
  return {.name = "params",
          .summary = "list presets, with their security and file sizes",
          .usage = "[SCHEME]",
          .example = "fetool params rlwe",
          .run = run_params};
}

}  // namespace fetool::cli
