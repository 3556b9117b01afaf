#include <algorithm>

#include <fmt/core.h>

#include "cli/arguments.hpp"
#include "cli/commands/presets.hpp"
#include "cli/commands/registry.hpp"
#include "cli/help.hpp"
#include "cli/print.hpp"

namespace fetool::cli {
namespace {

// What the finished words of a command line come to. Unlike parse_arguments, it refuses nothing.
struct TypedLine {
  const Verb* verb = nullptr;
  std::string group;  // "gallery ", until the verb is whole.
  std::vector<std::string> operands;
  std::optional<OptionSpec> awaits_value;
  bool past_options = false;

  const Workflow* scheme() const {
    return verb != nullptr ? scheme_among(*verb, operands) : nullptr;
  }

  OptionSpecs options() const {
    return (verb != nullptr ? shown_options(*verb, scheme())
                            : OptionSpecs{keys_option, output_option}) +
           common_options();
  }

  void add_option(const std::string& word) {
    past_options = word == "--";
    for (const OptionSpec& spec : options()) {
      if (!spec.value_name.empty() &&
          (word == short_name(spec) || word == fmt::format("--{}", spec.name))) {
        awaits_value = spec;
      }
    }
  }

  void add(const std::string& word) {
    if (awaits_value) {
      awaits_value.reset();
    } else if (!past_options && is_option(word)) {
      add_option(word);
    } else if (verb != nullptr) {
      operands.push_back(word);
    } else if (word != "help") {
      verb = find_verb(group + word);
      group += word + ' ';
    }
  }
};

struct Offers {
  std::vector<std::pair<std::string, std::string_view>> words;  // Each with what it means.
  bool or_files = false;
};

// A value name such as yes|no lists the choices; those in capitals only stand for values.
std::vector<std::string> listed_choices(std::string_view value_name) {
  std::vector<std::string> choices;
  while (!value_name.empty()) {
    const std::string_view choice = value_name.substr(0, value_name.find('|'));
    if (choice >= "a") {
      choices.emplace_back(choice);
    }
    value_name.remove_prefix(std::min(choice.size() + 1, value_name.size()));
  }
  return choices;
}

Offers values_of(const OptionSpec& spec, const Workflow* scheme) {
  Offers offers;
  offers.or_files = spec.name == params_option.name || spec.value_name == "PATH" ||
                    spec.value_name.find("FILE") != std::string_view::npos;
  std::vector<std::string> values = listed_choices(spec.value_name);
  if (spec.name == "isa") {
    values = isa_choices();
  } else if (spec.name == params_option.name && scheme != nullptr) {
    values = preset_names(scheme->name);
  }
  for (const std::string& value : values) {
    offers.words.emplace_back(value, "");
  }
  return offers;
}

Offers offers_after(const TypedLine& line, const std::string& unfinished) {
  if (line.awaits_value) {
    return values_of(*line.awaits_value, line.scheme());
  }
  Offers offers;
  if (unfinished.starts_with('-') && !line.past_options) {
    for (const OptionSpec& spec : line.options()) {
      offers.words.emplace_back(fmt::format("--{}", spec.name), spec.help);
    }
  } else if (line.verb == nullptr) {
    for (const std::string& word : next_words(line.group)) {
      const Verb* verb = find_verb(line.group + word);
      offers.words.emplace_back(word, verb != nullptr ? verb->summary : "");
    }
  } else if (!names_scheme(*line.verb)) {
    offers.or_files = true;
  } else if (line.operands.empty()) {
    for (const Workflow& scheme : all_workflows()) {
      offers.words.emplace_back(scheme.name, scheme.summary);
    }
  }
  return offers;
}

int run_complete(const Request& request, Console& /*console*/) {
  const std::vector<std::string>& words = request.operands;
  const std::string unfinished = words.empty() ? "" : words.back();
  TypedLine line;
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    line.add(words[i]);
  }
  const Offers offers = offers_after(line, unfinished);
  std::string text;
  for (const auto& [word, meaning] : offers.words) {
    if (word.starts_with(unfinished)) {
      text += fmt::format("{}\t{}\n", word, meaning);
    }
  }
  print(text.empty() && offers.or_files ? "<files>\n" : text);
  return success;
}

}  // namespace

Verb complete_verb() {
  return {.name = "complete",
          .summary = "print the ways to finish the last word, for the Tab key in bash and zsh",
          .usage = "-- [WORD...] UNFINISHED",
          .example = "fetool complete -- setup rlwe --b",
          .run = run_complete};
}

}  // namespace fetool::cli
