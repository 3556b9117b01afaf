#include "core/workflows/common/bench.hpp"

#include "cli/print.hpp"
#include "cli/verb.hpp"
#include "core/base/parallel.hpp"
#include "core/base/text.hpp"
#include "core/kernels/isa.hpp"
#include "core/workflows/dispatch.hpp"
#include "core/workflows/pairing/bench.hpp"
#include "core/workflows/registry.hpp"

namespace fetool::cli {
namespace {

OptionSpecs options_of_any_bench() {
  return {{"runs", "N", "time each operation this often (default: for about a second)"}};
}

std::string milliseconds(double seconds) {
  return fmt::format("{:.3f}", 1000 * seconds);
}

void bench_workflow(const Workflow& workflow, const Request& request) {
  refuse_other_options(request.options, workflow.setup_options + options_of_any_bench(),
                       workflow.name);
  Bench bench(request.options.integer("runs", 1, 1'000'000));
  workflow.bench(request.options, bench);

  const std::string_view isa = kernels::isa_name(kernels::active_isa());
  Table rows{{"operation", "median ms", "least", "most", "runs", "output", "peak memory"}};
  for (const Measurement& m : bench.measurements()) {
    rows.push_back({m.operation, milliseconds(m.median_seconds), milliseconds(m.least_seconds),
                    milliseconds(m.most_seconds), std::to_string(m.runs),
                    m.bytes == 0 ? "" : human_size(m.bytes), human_size(m.peak_memory)});
    if (request.json) {
      print_json({{"scheme", workflow.name},
                  {"settings", bench.settings},
                  {"operation", m.operation},
                  {"median_ms", 1000 * m.median_seconds},
                  {"least_ms", 1000 * m.least_seconds},
                  {"most_ms", 1000 * m.most_seconds},
                  {"runs", m.runs},
                  {"bytes", m.bytes},
                  {"peak_memory_bytes", m.peak_memory},
                  {"isa", isa},
                  {"threads", thread_count()}});
    }
  }
  if (!request.json) {
    std::vector<std::string> tables;
    tables.reserve(bench.tables.size());
    for (const auto& [title, titled_rows] : bench.tables) {
      tables.push_back(title + ":\n" + format_table(titled_rows));
    }
    print(fmt::format("{}: {}; {}, {}\n\n{}\n", workflow.name, bench.settings, isa,
                      count_of(thread_count(), "thread"),
                      tables.empty() ? format_table(rows) : join(tables, "\n")));
  }
}

int run_bench(const Request& request, Console& /*console*/) {
  const Workflow parts = pairing::parts_benchmark();
  if (const auto name = single_operand(request)) {
    bench_workflow(*name == parts.name ? parts : workflow_named(*name), request);
    return success;
  }
  refuse_other_options(request.options, options_of_any_bench(), "every scheme at once");
  for (const Workflow& workflow : all_workflows()) {
    bench_workflow(workflow, request);
  }
  bench_workflow(parts, request);
  return success;
}

}  // namespace

Verb bench_verb() {
  return {.name = "bench",
          .summary = "time each operation in memory, and check its result",
          .usage = "[SCHEME or pairing] [SETUP OPTIONS]",
          .example = "fetool bench rlwe --params low --runs 3",
          .options = [] { return options_of_any_bench() + all_setup_options(); },
          .run = run_bench};
}

}  // namespace fetool::cli
