#pragma once

#include <string_view>
#include <vector>

#include "core/workflows/common/request.hpp"

namespace fetool::cli {

constexpr int success = 0;
constexpr int no_match = 1;

// A subcommand.
struct Verb {
  std::string_view name;
  std::string_view summary;
  std::string_view usage;  // What follows the name.
  // Commands that work as they stand in an empty folder, given the files in examples/.
  std::string_view example;
  OptionSpecs (*options)();
  int (*run)(const Request&, Console&);
  bool takes_keys = false;
  bool takes_output = false;
  std::string (*more_help)() = nullptr;
};

Verb setup_verb();
Verb inspect_verb();
Verb params_verb();
Verb calibrate_verb();
Verb bench_verb();
Verb passphrase_verb();
// Those that run a step of a workflow. Their options come from the workflows' tables.
std::vector<Verb> step_verbs();

// In the order that the help lists them.
const std::vector<Verb>& all_verbs();
OptionSpecs options_of(const Verb& verb);

// The one operand, if any; more is a usage error.
std::optional<std::string> single_operand(const Request& request);

// Every workflow's setup options, each once.
OptionSpecs all_setup_options();

}  // namespace fetool::cli
