#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

namespace fetool {

// Why a command failed. The values are the exit statuses that scripts rely on.
enum class Failure { usage = 2, bad_input = 3, system = 4, refused = 5 };

// What the user might do about an error, where that takes a command or an option: see remedy.hpp.
enum class Remedy : std::uint8_t;

// The message names the file, the place and the cause. It may quote users' text as it is: the
// command line escapes it before it reaches a terminal.
class Error : public std::runtime_error {
 public:
  Error(Failure failure, const std::string& message);

  Failure failure() const { return failure_; }
  const std::string& hint() const { return hint_; }

  Error with_hint(std::string hint) const;
  Remedy remedy() const { return remedy_; }
  const std::vector<std::string>& remedy_details() const { return remedy_details_; }
  Error with_remedy(Remedy remedy, std::vector<std::string> details = {}) const;
  // The same error, with "place: " before its message unless the place is empty.
  Error at(std::string_view place) const;

 private:
  Failure failure_;
  std::string hint_;
  Remedy remedy_{};
  std::vector<std::string> remedy_details_;
};

template <class... Args>
Error usage_error(fmt::format_string<Args...> text, Args&&... args) {
  return {Failure::usage, fmt::format(text, std::forward<Args>(args)...)};
}

template <class... Args>
Error bad_input(fmt::format_string<Args...> text, Args&&... args) {
  return {Failure::bad_input, fmt::format(text, std::forward<Args>(args)...)};
}

template <class... Args>
Error refusal(fmt::format_string<Args...> text, Args&&... args) {
  return {Failure::refused, fmt::format(text, std::forward<Args>(args)...)};
}

// "file: cannot <action>: <what errno says>"
Error system_failure(std::string_view file, std::string_view action);

// Runs `work`, and names `place` in any Error that it throws.
template <class Work>
decltype(auto) at_place(std::string_view place, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (const Error& error) {
    throw error.at(place);
  }
}

}  // namespace fetool
