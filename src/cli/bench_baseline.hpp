#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/commands/bench.hpp"

namespace fetool::cli {

// What two runs must share before their times can be compared.
struct BenchConditions {
  std::string scheme;
  std::string options;  // The setup options, as on a command line.
  std::string isa;
  std::size_t threads = 0;
};

// A line that `bench --json` printed.
struct BaselineRow {
  std::string place;
  BenchConditions conditions;
  bool states_options = false;  // The first release did not write them.
  std::string settings;
  std::string operation;
  double median_ms = 0;
  std::uint64_t bytes = 0;
};

using Baseline = std::vector<BaselineRow>;

// Bad input unless the file holds at least one row, and all are whole.
Baseline read_baseline(const std::string& path);

// The rows of a scheme, which may be none. Bad input if all were taken under other conditions.
Baseline rows_taken_under(const Baseline& baseline, const BenchConditions& conditions);

// The earlier median for each measurement, or nothing for one that is new. Bad input if the rows
// are of other work, repeat an operation, or have one that `bench` did not time.
std::vector<std::optional<double>> earlier_medians(const Baseline& rows, const Bench& bench);

}  // namespace fetool::cli
