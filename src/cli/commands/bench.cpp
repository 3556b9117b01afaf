#include "cli/commands/bench.hpp"

#include <algorithm>
#include <chrono>
#include <fstream>

#include <malloc.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "core/base/error.hpp"
#include "core/base/progress.hpp"

namespace fetool {
namespace {

// Linux forgets the process's peak when asked this way. Elsewhere the peak so far is reported.
void reset_peak_memory() {
#ifdef __GLIBC__
  malloc_trim(0);  // Or what earlier operations freed, and the process kept, would count.
#endif
  // Only root may open this while the process is not dumpable. A benchmark has no real secret.
  const int dumpable = prctl(PR_GET_DUMPABLE);
  prctl(PR_SET_DUMPABLE, 1);
  std::ofstream request("/proc/self/clear_refs");
  prctl(PR_SET_DUMPABLE, dumpable);
  request << "5";
}

std::uint64_t peak_memory() {
  std::ifstream status("/proc/self/status");
  std::uint64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:" && status >> kibibytes) {
      return kibibytes * 1024;
    }
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
}

}  // namespace

void Bench::time(std::string name, std::uint64_t bytes, const std::function<void()>& prepare,
                 const std::function<void()>& operation) {
  using Clock = std::chrono::steady_clock;
  reset_peak_memory();
  std::vector<double> seconds;
  const auto deadline = Clock::now() + std::chrono::seconds(1);
  const auto wants_more = [&] {
    return runs_ ? seconds.size() < *runs_ : seconds.size() < 3 || Clock::now() < deadline;
  };
  for (Progress progress(name, runs_.value_or(0)); wants_more(); progress.advance()) {
    prepare();
    const auto start = Clock::now();
    operation();
    seconds.push_back(std::chrono::duration<double>(Clock::now() - start).count());
  }
  record(std::move(name), bytes, std::move(seconds));
}

void Bench::record(std::string name, std::uint64_t bytes, std::vector<double> seconds) {
  std::ranges::sort(seconds);
  const double median = (seconds[(seconds.size() - 1) / 2] + seconds[seconds.size() / 2]) / 2;
  measurements_.push_back({std::move(name), seconds.size(), median, seconds.front(), seconds.back(),
                           bytes, peak_memory()});
}

void Bench::require_correct(bool correct, const std::string& what) {
  if (!correct) {
    throw Error(Failure::system, fmt::format("{} gave a wrong result", what));
  }
}

}  // namespace fetool
