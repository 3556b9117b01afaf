#include "cli/help.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "cli/arguments.hpp"
#include "cli/print.hpp"

namespace fetool::cli {
namespace {

std::string example_of(const Verb& verb) {
  std::string text = "Example:\n  ";
  for (const char letter : verb.example) {
    text += letter == '\n' ? "\n  " : std::string(1, letter);
  }
  return text + "\n\n";
}

Table option_rows(const OptionSpecs& specs) {
  Table rows;
  for (const OptionSpec& spec : specs) {
    rows.push_back({fmt::format("  --{} {}", spec.name, spec.value_name), std::string(spec.help)});
  }
  return rows;
}

}  // namespace

std::string overview(const std::string& group) {
  Table rows;
  const Verb* first = nullptr;
  for (const Verb& verb : all_verbs()) {
    if (verb.name.starts_with(group)) {
      rows.push_back({fmt::format("  {}", verb.name), std::string(verb.summary)});
      first = first != nullptr ? first : &verb;
    }
  }
  const std::string opening =
      group.empty() ? "fetool: functional encryption and private biometric matching\n\n" +
                          example_of(*std::ranges::find(all_verbs(), "decrypt", &Verb::name))
                    : example_of(*first);
  return opening + "Commands:\n" + format_table(rows) +
         "\n`fetool COMMAND --help` gives an example and the options.\n"
         "Exit status: 0 success or match, 1 no match, 2 wrong usage, 3 bad input,\n"
         "4 system failure, 5 refused by policy.\n";
}

std::string help_for(const Verb& verb) {
  Table own = option_rows(options_of(verb));
  if (verb.takes_output) {
    own.insert(own.begin(), {"  -o, --output PATH", "where to write"});
  }
  if (verb.takes_keys) {
    own.insert(own.begin(), {"  -k, --keys PATH",
                             "a key file, a party's folder, or the folder that setup wrote"});
  }
  return example_of(verb) +
         fmt::format("fetool {}: {}\n\nUsage: fetool {} {}\n\n", verb.name, verb.summary, verb.name,
                     verb.usage) +
         (verb.more_help != nullptr ? verb.more_help() + '\n' : "") +
         (own.empty() ? "" : "Options:\n" + format_table(own) + '\n') + "Common options:\n" +
         format_table(option_rows(common_options()));
}

}  // namespace fetool::cli
