#include "cli/input/options.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace fetool {

void add_unlisted(OptionSpecs& specs, const OptionSpecs& more) {
  for (const OptionSpec& spec : more) {
    if (std::ranges::count(specs, spec.name, &OptionSpec::name) == 0) {
      specs.push_back(spec);
    }
  }
}

std::vector<std::string> Options::names() const {
  std::vector<std::string> given;
  given.reserve(values_.size());
  for (const auto& [name, value] : values_) {
    given.push_back(name);
  }
  return given;
}

std::optional<std::string> Options::text(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::int64_t> Options::integer(std::string_view name, std::int64_t least,
                                             std::int64_t most) const {
  const auto typed = text(name);
  if (!typed) {
    return std::nullopt;
  }
  const auto value = parse_integer(*typed);
  if (!value || *value < least || *value > most) {
    throw usage_error("--{} takes a whole number from {} to {}, not {}", name, least, most,
                      in_quotes(*typed));
  }
  return value;
}

std::optional<double> Options::real(std::string_view name, double least, double most) const {
  const auto typed = text(name);
  if (!typed) {
    return std::nullopt;
  }
  const auto value = parse_real(*typed);
  if (!value || *value < least || *value > most) {
    throw usage_error("--{} takes a number from {} to {}, not {}", name, least, most,
                      in_quotes(*typed));
  }
  return value;
}

std::optional<std::string> Options::choice(std::string_view name,
                                           const std::vector<std::string>& choices) const {
  auto typed = text(name);
  if (typed && std::ranges::find(choices, *typed) == choices.end()) {
    throw usage_error("--{} cannot be {}", name, in_quotes(*typed))
        .with_hint(suggest(*typed, choices));
  }
  return typed;
}

const Options& Options::require(std::string_view name) const {
  if (!has(name)) {
    throw usage_error("--{} is required", name);
  }
  return *this;
}

}  // namespace fetool
