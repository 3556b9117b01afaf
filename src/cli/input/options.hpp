#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fetool {

// One long option, named without its dashes. A flag has no value name. The value names FILE and
// OUTFILE mark paths that the command reads and writes.
struct OptionSpec {
  std::string_view name;
  std::string_view value_name;
  std::string_view help;
};

using OptionSpecs = std::vector<OptionSpec>;

inline OptionSpecs operator+(OptionSpecs first, const OptionSpecs& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Appends those that are not there yet.
void add_unlisted(OptionSpecs& specs, const OptionSpecs& more);

// The options that a user gave, as typed. A value that does not parse, or lies outside the range
// asked for, is a usage error that names the option.
class Options {
 public:
  Options() = default;
  Options(std::initializer_list<std::pair<const std::string, std::string>> values)
      : values_(values) {}

  void set(std::string name, std::string value) { values_[std::move(name)] = std::move(value); }
  bool has(std::string_view name) const { return values_.contains(name); }
  std::vector<std::string> names() const;

  std::optional<std::string> text(std::string_view name) const;
  std::optional<std::int64_t> integer(std::string_view name, std::int64_t least,
                                      std::int64_t most) const;
  std::optional<double> real(std::string_view name, double least, double most) const;
  std::optional<std::string> choice(std::string_view name,
                                    const std::vector<std::string>& choices) const;

  // A usage error unless the option was given.
  const Options& require(std::string_view name) const;

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace fetool
