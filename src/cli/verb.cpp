#include "cli/verb.hpp"

#include "core/base/text.hpp"
#include "core/workflows/dispatch.hpp"

namespace fetool::cli {

const std::vector<Verb>& all_verbs() {
  static const std::vector<Verb> verbs = [] {
    std::vector<Verb> list = step_verbs();
    list.insert(list.begin(), setup_verb());
    list.insert(list.end(),
                {passphrase_verb(), inspect_verb(), params_verb(), calibrate_verb(), bench_verb()});
    return list;
  }();
  return verbs;
}

OptionSpecs options_of(const Verb& verb) {
  return verb.options != nullptr ? verb.options() : options_of_verb(verb.name);
}

std::optional<std::string> single_operand(const Request& request) {
  if (request.operands.size() > 1) {
    throw usage_error("{} takes one argument, and {} is a second", request.verb,
                      in_quotes(request.operands[1]));
  }
  return request.operands.empty() ? std::nullopt : std::optional(request.operands.front());
}

}  // namespace fetool::cli
