#include "cli/commands/bench.hpp"

#include <algorithm>

#include "cli/bench_baseline.hpp"
#include "cli/commands/dispatch.hpp"
#include "cli/commands/kernel_bench.hpp"
#include "cli/commands/registry.hpp"
#include "cli/functions/pairing/bench.hpp"
#include "cli/print.hpp"
#include "cli/verb.hpp"
#include "core/base/parallel.hpp"
#include "core/base/text.hpp"
#include "core/kernels/isa.hpp"

namespace fetool::cli {
namespace {

constexpr int regression = 1;
constexpr double default_tolerance = 10;

OptionSpecs options_of_any_bench() {
  return {{"runs", "N", "time each operation this often (default: for about a second)"},
          {"compare", "FILE", "exit 1 if a median is slower than in this saved `bench --json`"},
          {"tolerance", "PERCENT", "how much slower --compare allows (default: 10)"}};
}

std::vector<Workflow> all_benchmarks() {
  std::vector<Workflow> all = all_workflows();
  all.insert(all.end(), {pairing::parts_benchmark(), kernels_benchmark()});
  return all;
}

std::vector<Workflow> chosen_benchmarks(const Request& request) {
  std::vector<Workflow> all = all_benchmarks();
  const auto name = single_operand(request);
  if (!name) {
    refuse_other_options(request.options, options_of_any_bench(), "every scheme at once");
    return all;
  }
  const auto found = std::ranges::find(all, *name, &Workflow::name);
  const Workflow& chosen = found != all.end() ? *found : workflow_named(*name);
  refuse_other_options(request.options, chosen.setup_options + options_of_any_bench(), chosen.name);
  return {chosen};
}

// One scheme's turn.
struct BenchRun {
  const Workflow* workflow;
  BenchConditions conditions;
  Bench bench;
  Baseline baseline;
  std::vector<std::optional<double>> earlier_ms;
};

BenchRun plan_run(const Workflow& workflow, const Options& options) {
  std::vector<std::string> words;
  for (const std::string& name : options.names()) {
    if (std::ranges::count(workflow.setup_options, name, &OptionSpec::name) != 0) {
      words.push_back(fmt::format("--{} {}", name, *options.text(name)));
    }
  }
  return {.workflow = &workflow,
          .conditions = {std::string(workflow.name), join(words, " "),
                         std::string(kernels::isa_name(kernels::active_isa())), thread_count()},
          .bench = Bench(options.integer("runs", 1, 1'000'000))};
}

std::string milliseconds(double seconds) {
  return fmt::format("{:.3f}", 1000 * seconds);
}

Json measurement_json(const BenchRun& run, const Measurement& m) {
  return {{"scheme", run.conditions.scheme},
          {"settings", run.bench.settings},
          {"operation", m.operation},
          {"median_ms", 1000 * m.median_seconds},
          {"least_ms", 1000 * m.least_seconds},
          {"most_ms", 1000 * m.most_seconds},
          {"runs", m.runs},
          {"bytes", m.bytes},
          {"peak_memory_bytes", m.peak_memory},
          {"isa", run.conditions.isa},
          {"threads", run.conditions.threads},
          {"options", run.conditions.options}};
}

void print_under_heading(const BenchRun& run, const std::string& text) {
  print(fmt::format("{}: {}; {}, {}\n\n{}\n", run.conditions.scheme, run.bench.settings,
                    run.conditions.isa, count_of(run.conditions.threads, "thread"), text));
}

void print_measurements(const BenchRun& run, bool as_json) {
  Table rows{{"operation", "median ms", "least", "most", "runs", "output", "peak memory"}};
  for (const Measurement& m : run.bench.measurements()) {
    rows.push_back({m.operation, milliseconds(m.median_seconds), milliseconds(m.least_seconds),
                    milliseconds(m.most_seconds), std::to_string(m.runs),
                    m.bytes == 0 ? "" : human_size(m.bytes), human_size(m.peak_memory)});
    if (as_json) {
      print_json(measurement_json(run, m));
    }
  }
  if (!as_json) {
    std::vector<std::string> tables;
    tables.reserve(run.bench.tables.size());
    for (const auto& [title, titled_rows] : run.bench.tables) {
      tables.push_back(title + ":\n" + format_table(titled_rows));
    }
    print_under_heading(run, tables.empty() ? format_table(rows) : join(tables, "\n"));
  }
}

// Returns the number of regressions.
std::size_t print_comparison(const BenchRun& run, double tolerance, bool as_json) {
  std::size_t regressions = 0;
  Table rows{{"operation", "old ms", "median ms", "least", "most", "change", "verdict"}};
  for (std::size_t i = 0; i < run.earlier_ms.size(); ++i) {
    const Measurement& m = run.bench.measurements()[i];
    const std::optional<double>& old = run.earlier_ms[i];
    const double change = old ? 100 * (1000 * m.median_seconds / *old - 1) : 0;
    const bool regressed = change > tolerance;
    regressions += regressed ? 1 : 0;
    const char* if_compared = regressed ? "regression" : "ok";
    const char* verdict = old ? if_compared : "new";
    rows.push_back({m.operation, old ? milliseconds(*old / 1000) : "",
                    milliseconds(m.median_seconds), milliseconds(m.least_seconds),
                    milliseconds(m.most_seconds), old ? fmt::format("{:+.1f}%", change) : "",
                    verdict});
    if (as_json) {
      Json row = measurement_json(run, m);
      row["old_median_ms"] = old ? Json(*old) : Json();
      row["change_percent"] = old ? Json(change) : Json();
      row["verdict"] = verdict;
      print_json(row);
    }
  }
  if (!as_json) {
    print_under_heading(run, format_table(rows));
  }
  return regressions;
}

// Finds, before anything is timed, each fault that can be seen without the measurements.
void assign_baseline(std::vector<BenchRun>& runs, const std::string& path) {
  const Baseline baseline = read_baseline(path);
  const std::vector<Workflow> known = all_benchmarks();
  for (const BaselineRow& row : baseline) {
    if (std::ranges::count(known, row.conditions.scheme, &Workflow::name) == 0) {
      throw bad_input("{}: this fetool has no benchmark called {}", row.place,
                      in_quotes(row.conditions.scheme));
    }
  }
  for (BenchRun& run : runs) {
    run.baseline = rows_taken_under(baseline, run.conditions);
  }
  if (runs.size() == 1 && runs[0].baseline.empty()) {
    throw bad_input("{}: holds no measurements of {}", path, runs[0].conditions.scheme);
  }
}

int compare_runs(std::vector<BenchRun>& runs, const Request& request, Console& console) {
  const double tolerance = request.options.real("tolerance", 0, 1e6).value_or(default_tolerance);
  assign_baseline(runs, *request.options.text("compare"));
  for (BenchRun& run : runs) {
    run.workflow->bench(request.options, run.bench);
    run.earlier_ms = earlier_medians(run.baseline, run.bench);
  }
  std::size_t compared = 0;
  std::size_t regressions = 0;
  for (const BenchRun& run : runs) {
    regressions += print_comparison(run, tolerance, request.json);
    const auto added =
        static_cast<std::size_t>(std::ranges::count(run.earlier_ms, std::optional<double>()));
    compared += run.earlier_ms.size() - added;
    if (added > 0) {
      console.warn(fmt::format("not compared, for want of an old time: {} of {}",
                               count_of(added, "operation"), run.conditions.scheme));
    }
  }
  console.note(fmt::format("{} past {}% in {}", count_of(regressions, "regression"), tolerance,
                           count_of(compared, "operation")));
  return regressions == 0 ? success : regression;
}

int run_bench(const Request& request, Console& console) {
  const std::vector<Workflow> workflows = chosen_benchmarks(request);
  std::vector<BenchRun> runs;
  runs.reserve(workflows.size());
  for (const Workflow& workflow : workflows) {
    runs.push_back(plan_run(workflow, request.options));
  }
  if (request.options.has("compare")) {
    return compare_runs(runs, request, console);
  }
  if (request.options.has("tolerance")) {
    throw usage_error("--tolerance needs --compare");
  }
  for (BenchRun& run : runs) {
    run.workflow->bench(request.options, run.bench);
    print_measurements(run, request.json);
  }
  return success;
}

}  // namespace

Verb bench_verb() {
  return {.name = "bench",
          .summary = "time each operation in memory, and check its result",
          .usage = "[SCHEME, pairing or kernels] [SETUP OPTIONS]",
          .example = "fetool bench rlwe --params low --runs 3",
          .options = [] { return options_of_any_bench() + all_setup_options(); },
          .run = run_bench};
}

}  // namespace fetool::cli
