#include "cli/help.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "cli/arguments.hpp"
#include "cli/commands/dispatch.hpp"
#include "cli/commands/registry.hpp"
#include "cli/print.hpp"

namespace fetool::cli {
namespace {

std::string example_section(std::string_view example) {
  std::string text = "Example:\n  ";
  for (const char letter : example) {
    text += letter == '\n' ? "\n  " : std::string(1, letter);
  }
  const std::string_view note = note_on(example);
  return fmt::format("{}\n\n{}{}", text, note, note.empty() ? "" : "\n\n");
}

std::string options_section(std::string_view title, const OptionSpecs& specs) {
  Table rows;
  for (const OptionSpec& spec : specs) {
    rows.push_back(
        {fmt::format("  {} {}", option_names(spec), spec.value_name), std::string(spec.help)});
  }
  return fmt::format("{}:\n{}", title, format_table(rows));
}

}  // namespace

std::string short_name(const OptionSpec& spec) {
  const bool has_one = spec.name == keys_option.name || spec.name == output_option.name;
  return has_one ? fmt::format("-{}", spec.name.front()) : "";
}

std::string option_names(const OptionSpec& spec) {
  const std::string brief = short_name(spec);
  return fmt::format("{}{}--{}", brief, brief.empty() ? "" : ", ", spec.name);
}

const Workflow* scheme_among(const Verb& verb, const std::vector<std::string>& operands) {
  return takes_setup_options(verb) && !operands.empty() ? find_workflow(operands.front()) : nullptr;
}

OptionSpecs own_options(const Verb& verb) {
  OptionSpecs specs = options_of(verb);
  if (takes_setup_options(verb)) {
    const OptionSpecs of_schemes = all_setup_options();
    std::erase_if(specs, [&](const OptionSpec& spec) {
      return std::ranges::count(of_schemes, spec.name, &OptionSpec::name) > 0;
    });
  }
  if (verb.takes_output) {
    specs.insert(specs.begin(), output_option);
  }
  if (verb.takes_keys) {
    specs.insert(specs.begin(), keys_option);
  }
  return specs;
}

OptionSpecs shown_options(const Verb& verb, const Workflow* scheme) {
  if (!takes_setup_options(verb)) {
    return own_options(verb);
  }
  return own_options(verb) + (scheme != nullptr ? scheme->setup_options : all_setup_options());
}

std::string_view first_example() {
  return find_verb("decrypt")->example;
}

std::string_view note_on(std::string_view example) {
  return example.find("examples/") == std::string_view::npos
             ? ""
             : "The folder examples/ is in the source, and is installed in share/doc/fetool.";
}

std::string overview(const std::string& group) {
  Table rows;
  std::string opening;
  for (const Verb& verb : all_verbs()) {
    if (verb.name.starts_with(group)) {
      rows.push_back({fmt::format("  {}", verb.name), std::string(verb.summary)});
      opening = opening.empty() ? example_section(verb.example) : opening;
    }
  }
  if (group.empty()) {
    opening = fmt::format("fetool: {}\n\n{}", tagline, example_section(first_example()));
  }
  return fmt::format(
      "{}Commands:\n{}\n`fetool COMMAND --help` gives an example and the options.\n"
      "Exit status: {}\n",
      opening, format_table(rows), exit_statuses);
}

std::string help_for(const Verb& verb, const std::vector<std::string>& operands) {
  const Workflow* scheme = scheme_among(verb, operands);
  std::string example(verb.example);
  std::string more = verb.more_help != nullptr ? verb.more_help() + '\n' : "";
  if (scheme != nullptr) {
    example = fmt::format("fetool {} {} {}{}", verb.name, scheme->name, scheme->example,
                          verb.takes_output ? " -o keys" : "");
    more = fmt::format("{}: {}\n\n", scheme->name, scheme->summary);
  }
  const OptionSpecs specs = shown_options(verb, scheme);
  return example_section(example) +
         fmt::format("fetool {}: {}\n\nUsage: fetool {} {}\n\n", verb.name, verb.summary, verb.name,
                     verb.usage) +
         more + (specs.empty() ? "" : options_section("Options", specs) + '\n') +
         options_section("Common options", common_options());
}

}  // namespace fetool::cli
