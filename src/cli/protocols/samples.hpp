#pragma once

#include "cli/protocols/invocation.hpp"
#include "core/biometrics/sample.hpp"

namespace fetool {

constexpr OptionSpec combine_option{"combine", "",
                                    "the inputs are captures of one person, and make one probe"};

// What a protocol adds to what its parameters say of its samples.
struct SampleTask {
  bool takes_eyes = false;
  // In one exchange on one machine, or over routes. Null for a login, which takes one.
  std::size_t (*probes_at_once)(Site&) = nullptr;
  // Optional: refuses a sample that the protocol cannot take.
  void (*check)(Site&, const Sample&) = nullptr;
};

// The arguments of the steps that take samples, which are read from the command's inputs:
// Newcomers, Probes and HitCheck.
ArgumentList sample_arguments(const SampleTask& task);

}  // namespace fetool
