#pragma once

#include <string_view>
#include <vector>

#include "cli/commands/request.hpp"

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
Verb backup_verb();
Verb restore_verb();
Verb manual_verb();
Verb complete_verb();
// Those that run a step of a workflow. Their options come from the workflows' tables.
std::vector<Verb> step_verbs();

// In the order that the help lists them.
const std::vector<Verb>& all_verbs();
// Null if there is none of that name.
const Verb* find_verb(std::string_view name);
// The words that may follow `prefix`, such as "gallery ", in a verb's name.
std::vector<std::string> next_words(std::string_view prefix);

OptionSpecs options_of(const Verb& verb);
// Whether the verb's operand names a scheme, and whether it then takes that scheme's setup options.
bool names_scheme(const Verb& verb);
bool takes_setup_options(const Verb& verb);

// The one operand, if any; more is a usage error.
std::optional<std::string> single_operand(const Request& request);

}  // namespace fetool::cli
