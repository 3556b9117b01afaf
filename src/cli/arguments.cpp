#include "cli/arguments.hpp"

#include <algorithm>

#include <CLI/CLI.hpp>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace fetool::cli {
namespace {

using Words = std::vector<std::string>;

// Removes and returns the first word that is neither a common option nor its value.
std::optional<std::string> take_command_word(Words& words) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (!is_option(words[i])) {
      std::string word = std::move(words[i]);
      words.erase(words.begin() + static_cast<std::ptrdiff_t>(i));
      return word;
    }
    const auto takes_value = [&](const OptionSpec& spec) {
      return !spec.value_name.empty() && words[i].substr(2) == spec.name;
    };
    if (words[i] == "-k" || words[i] == "--keys" || words[i] == "-o" || words[i] == "--output" ||
        std::ranges::any_of(common_options(), takes_value)) {
      ++i;
    }
  }
  return std::nullopt;
}

void take_verb(Words& words, Arguments& arguments) {
  std::string prefix;
  while (const auto word = take_command_word(words)) {
    if ((*word == "help" || *word == "version") && prefix.empty()) {
      arguments.common.set(*word, "");
      continue;
    }
    if (const Words known = next_words(prefix); std::ranges::count(known, *word) == 0) {
      throw usage_error("no command is called {}", in_quotes(prefix + *word))
          .with_hint(suggest(*word, known));
    }
    arguments.verb = find_verb(prefix + *word);
    if (arguments.verb != nullptr) {
      return;
    }
    arguments.group = prefix + *word;
    prefix = arguments.group + ' ';
  }
}

// CLI11 only splits the words. Every value stays text, as its own conversions accept 010, -1 for
// an unsigned number, and nan.
void declare(CLI::App& app, const OptionSpecs& specs) {
  for (const OptionSpec& spec : specs) {
    const std::string name = fmt::format("{}--{}", spec.name == "help" ? "-h," : "", spec.name);
    if (spec.value_name.empty()) {
      app.add_flag(name)->disable_flag_override();
    } else {
      app.add_option(name);
    }
  }
}

std::optional<std::string> value_of(const CLI::App& app, const std::string& name) {
  const CLI::Option* option = app.get_option_no_throw(name);
  if (option == nullptr || option->count() == 0) {
    return std::nullopt;
  }
  if (option->count() > 1 && option->get_expected_max() > 0) {
    throw usage_error("{} is given more than once", name);
  }
  return option->results().front();
}

void collect(const CLI::App& app, const OptionSpecs& specs, Options& options) {
  for (const OptionSpec& spec : specs) {
    if (const auto value = value_of(app, fmt::format("--{}", spec.name))) {
      options.set(std::string(spec.name), *value);
    }
  }
}

// CLI11 would take any word at all for a value that is missing, even after "--name=". An empty
// value is most often a variable that is not set.
void require_values(const CLI::App& app, const Words& words) {
  const auto is_negative_number = [](const std::string& word) {
    return std::string_view("0123456789.").find(word[1]) != std::string_view::npos;
  };
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::string name = word->substr(0, word->find('='));
    const CLI::Option* option = is_option(name) ? app.get_option_no_throw(name) : nullptr;
    if (option == nullptr || option->get_expected_max() == 0 || word->size() > name.size() + 1) {
      continue;
    }
    const bool ends_in_equals = *word != name;
    ++word;
    if (ends_in_equals || word == words.end() || word->empty()) {
      throw usage_error("{} needs a value", name);
    }
    if (is_option(*word) && !is_negative_number(*word)) {
      throw usage_error("{} needs a value, and {} looks like an option", name, in_quotes(*word))
          .with_hint(fmt::format("if that is the value, join it on with {}=", option->get_name()));
    }
  }
}

Error unknown_option(const CLI::App& app, const std::string& word, const Verb* verb) {
  Words known;
  for (const CLI::Option* option : app.get_options()) {
    known.push_back(option->get_name());
  }
  const std::string name = word.substr(0, word.find('='));
  const auto nearest = nearest_spelling(name, known);
  return usage_error("{} has no option {}", verb != nullptr ? verb->name : "fetool",
                     in_quotes(name))
      .with_hint(nearest ? fmt::format("did you mean '{}'?", *nearest) : "--help lists them");
}

}  // namespace

bool is_option(const std::string& word) {
  return word.size() > 1 && word.starts_with('-');
}

const OptionSpecs& common_options() {
  static const OptionSpecs specs{
      {"json", "", "print results as JSON, one object a line"},
      {"force", "", "overwrite keys"},
      {"quiet", "", "print no notes, warnings or progress"},
      {"threads", "N", "use this many threads (default: one for each processor)"},
      {"isa", "NAME", "auto, portable, avx2 or avx512"},
      {"passphrase-file", "FILE", "read the passphrase of protected keys from here, not a prompt"},
      {"help", "", "show this help"},
      {"version", "", "show the version"}};
  return specs;
}

Words isa_choices() {
  return {"auto", "portable", "avx2", "avx512"};
}

Arguments parse_arguments(Words words) {
  const auto end_of_options = std::ranges::find(words, "--");
  const Words literal(end_of_options + (end_of_options == words.end() ? 0 : 1), words.end());
  words.erase(end_of_options, words.end());

  Arguments arguments;
  take_verb(words, arguments);
  const Verb* verb = arguments.verb;
  const OptionSpecs own = verb != nullptr ? options_of(*verb) : OptionSpecs();
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  declare(app, own + common_options());
  if (verb == nullptr || verb->takes_keys) {
    app.add_option("-k,--keys");
  }
  if (verb == nullptr || verb->takes_output) {
    app.add_option("-o,--output");
  }
  require_values(app, words);
  try {
    app.parse(Words(words.rbegin(), words.rend()));
  } catch (const CLI::Error& error) {
    throw usage_error("{}", error.what());
  }

  Request& request = arguments.request;
  request.operands = app.remaining();
  if (const auto stray = std::ranges::find_if(request.operands, is_option);
      stray != request.operands.end()) {
    throw unknown_option(app, *stray, verb);
  }
  request.operands.insert(request.operands.end(), literal.begin(), literal.end());
  collect(app, own, request.options);
  collect(app, common_options(), arguments.common);
  if (const CLI::Option* keys = app.get_option_no_throw("--keys")) {
    request.key_paths = keys->results();
  }
  request.verb = verb != nullptr ? verb->name : "";
  request.output = value_of(app, "--output");
  request.passphrase_file = arguments.common.text("passphrase-file");
  request.json = arguments.common.has("json");
  request.force = arguments.common.has("force");
  return arguments;
}

}  // namespace fetool::cli
