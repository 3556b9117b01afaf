#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace fetool {

struct Measurement {
  std::string operation;
  std::size_t runs = 0;
  double median_seconds = 0;
  double least_seconds = 0;
  double most_seconds = 0;
  std::uint64_t bytes = 0;        // Of the operation's output, as a file would hold it.
  std::uint64_t peak_memory = 0;  // Of the whole process, while the operation ran.
};

// Times operations in memory. A workflow checks each result, and a wrong one ends the benchmark.
class Bench {
 public:
  // With no `runs`, an operation is repeated for about a second, and at least three times.
  explicit Bench(std::optional<std::size_t> runs) : runs_(runs) {}

  // Returns what the last run made. Earlier results are freed outside the timing.
  template <class Operation>
  auto measure(std::string name, std::uint64_t bytes, Operation operation) {
    std::optional<decltype(operation())> made;
    time(std::move(name), bytes, [&] { made.reset(); }, [&] { made.emplace(operation()); });
    return std::move(*made);
  }

  // `prepare` runs, untimed, before each run of `operation`.
  void time(std::string name, std::uint64_t bytes, const std::function<void()>& prepare,
            const std::function<void()>& operation);

  // For a part of the operation last timed, which the workflow clocked itself in each run.
  void record(std::string name, std::uint64_t bytes, std::vector<double> seconds);

  static void require_correct(bool correct, const std::string& what);

  std::string settings;  // What was measured, in a few words.
  // Where a paper's own tables read better, people get those in place of the measurements.
  struct TitledTable {
    std::string title;
    std::vector<std::vector<std::string>> rows;
  };
  std::vector<TitledTable> tables;
  const std::vector<Measurement>& measurements() const { return measurements_; }

 private:
  std::optional<std::size_t> runs_;
  std::vector<Measurement> measurements_;
};

}  // namespace fetool
