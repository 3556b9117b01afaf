// Usage: valgrind fetool_watch leaks LISTING ISA [SUBJECT...]
//        fetool_watch streams THREADS ISA [SUBJECT...]
// Prints a line for each step, and exits with 1 if any failed.
#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include <valgrind/memcheck.h>

#include "constant_time/divisions.hpp"
#include "constant_time/randomness.hpp"
#include "constant_time/watch.hpp"
#include "core/base/parallel.hpp"
#include "core/kernels/isa.hpp"

namespace fetool::watch {
namespace {

struct Subject {
  std::string_view name;
  void (*run)();
  bool by_default = true;
};

constexpr Subject subjects[] = {{"samplers", samplers},
                                {"rings", rings},
                                {"rlwe", rlwe_scheme},
                                {"iris", iris_client},
                                {"shade", shade_login},
                                {"bgv", bgv_scheme},
                                {"gates", comparison_gates},
                                {"trio", trio_scheme},
                                {"grote", grote_scheme},
                                {"powers", big_powers},
                                {"paillier", paillier_scheme},
                                {"ltp", face_scheme},
                                {"curves", curves},
                                {"pairings", pairing_schemes},
                                {"sum", sum_scheme},
                                {"maps", face_maps, false},
                                {"planted", planted_leaks, false}};

struct Step {
  std::string name;
  unsigned errors_before = 0;
  std::size_t results = 0;
  std::size_t secret_results = 0;
};

Step current_step;
bool any_step_failed = false;

void report_step() {
  std::string faults;
  if (VALGRIND_COUNT_ERRORS != current_step.errors_before) {
    faults += "; a branch or an address depends on a secret";
  }
  for (const std::string& function : take_secret_dividers()) {
    faults += "; a division depends on a secret in " + function;
  }
  if (under_valgrind() &&
      current_step.secret_results < std::max<std::size_t>(current_step.results, 1)) {
    faults += "; no secret reached a result";
  }
  const KeystreamCounts keystream = take_keystream_counts();
  if (keystream.repeated > 0) {
    faults += "; keystream was made twice";
  }
  any_step_failed |= !faults.empty();
  const std::string drawn =
      keystream.groups > 0 ? " (" + std::to_string(keystream.groups) + " KiB drawn)" : "";
  std::printf("%s %s%s%s\n", faults.empty() ? "ok" : "FAILED", current_step.name.c_str(),
              faults.c_str(), drawn.c_str());
  std::fflush(stdout);
}

void choose_isa(std::string_view name) {
  for (const kernels::Isa isa : kernels::supported_isas()) {
    if (kernels::isa_name(isa) == name) {
      kernels::select_isa(isa);
      return;
    }
  }
  throw std::invalid_argument("that instruction set cannot run here");
}

void run_subjects(const std::vector<std::string>& words) {
  if (words.at(0) == "streams") {
    set_thread_count(std::stoul(words.at(1)));
    watch_keystream();
  } else if (!under_valgrind() || watch_divisions(words.at(1).c_str()) == 0) {
    throw std::invalid_argument("looking for leaks takes valgrind, and a listing of this program");
  } else {
    set_thread_count(1);
  }
  choose_isa(words.at(2));
  const auto chosen = std::span(words).subspan(3);
  std::size_t found = 0;
  for (const Subject& subject : subjects) {
    if (chosen.empty() ? subject.by_default : std::ranges::count(chosen, subject.name) > 0) {
      subject.run();
      ++found;
    }
  }
  step({});
  if (found < chosen.size()) {
    throw std::invalid_argument("no such subject");
  }
}

}  // namespace

void step(std::string_view name) {
  if (!current_step.name.empty()) {
    report_step();
    current_step = {{}, VALGRIND_COUNT_ERRORS};
  }
  current_step.name = name;
}

bool under_valgrind() {
  return RUNNING_ON_VALGRIND != 0;
}

void conceal_bytes(ByteView bytes) {
  VALGRIND_MAKE_MEM_UNDEFINED(bytes.data(), bytes.size());
}

void expect_secret_bytes(ByteView bytes) {
  std::vector<std::uint8_t> undefined(bytes.size());
  VALGRIND_GET_VBITS(bytes.data(), undefined.data(), bytes.size());
  ++current_step.results;
  if (std::ranges::any_of(undefined, [](std::uint8_t bits) { return bits != 0; })) {
    ++current_step.secret_results;
  }
}

void publish_bytes(ByteView bytes) {
  expect_secret_bytes(bytes);
  VALGRIND_MAKE_MEM_DEFINED(bytes.data(), bytes.size());
}

}  // namespace fetool::watch

int main(int argc, char** argv) {
  try {
    fetool::watch::run_subjects({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "fetool_watch: %s\n", error.what());
    return 2;
  }
  return fetool::watch::any_step_failed ? 1 : 0;
}
