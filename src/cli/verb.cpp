#include "cli/verb.hpp"

#include <algorithm>

#include "cli/commands/dispatch.hpp"
#include "core/base/text.hpp"

namespace fetool::cli {

const std::vector<Verb>& all_verbs() {
  static const std::vector<Verb> verbs = [] {
    std::vector<Verb> list = step_verbs();
    list.insert(list.begin(), setup_verb());
    list.insert(list.end(),
                {backup_verb(), restore_verb(), passphrase_verb(), inspect_verb(), params_verb(),
                 calibrate_verb(), bench_verb(), manual_verb(), complete_verb()});
    return list;
  }();
  return verbs;
}

const Verb* find_verb(std::string_view name) {
  const auto found = std::ranges::find(all_verbs(), name, &Verb::name);
  return found == all_verbs().end() ? nullptr : &*found;
}

std::vector<std::string> next_words(std::string_view prefix) {
  std::vector<std::string> words;
  for (const Verb& verb : all_verbs()) {
    if (verb.name.starts_with(prefix)) {
      const std::string_view rest = verb.name.substr(prefix.size());
      if (const std::string word(rest.substr(0, rest.find(' ')));
          std::ranges::count(words, word) == 0) {
        words.push_back(word);
      }
    }
  }
  return words;
}

OptionSpecs options_of(const Verb& verb) {
  return verb.options != nullptr ? verb.options() : options_of_verb(verb.name);
}

bool names_scheme(const Verb& verb) {
  return verb.usage.find("SCHEME") != std::string_view::npos;
}

bool takes_setup_options(const Verb& verb) {
  return names_scheme(verb) && verb.usage.find("OPTIONS") != std::string_view::npos;
}

std::optional<std::string> single_operand(const Request& request) {
  if (request.operands.size() > 1) {
    throw usage_error("{} takes one argument, and {} is a second", request.verb,
                      in_quotes(request.operands[1]));
  }
  return request.operands.empty() ? std::nullopt : std::optional(request.operands.front());
}

}  // namespace fetool::cli
