#include "core/base/error.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace fetool {
namespace {

// what() is a C string, which a NUL quoted from a file would cut short.
std::string without_nul(std::string message) {
  std::ranges::replace(message, '\0', '?');
  return message;
}

}  // namespace

Error::Error(Failure failure, const std::string& message)
    : std::runtime_error(without_nul(message)), failure_(failure) {}

Error Error::with_hint(std::string hint) const {
  Error hinted = *this;
  hinted.hint_ = std::move(hint);
  return hinted;
}

Error Error::with_remedy(Remedy remedy, std::vector<std::string> details) const {
  Error mendable = *this;
  mendable.remedy_ = remedy;
  mendable.remedy_details_ = std::move(details);
  return mendable;
}

Error Error::at(std::string_view place) const {
  if (place.empty()) {
    return *this;
  }
  return Error(failure_, fmt::format("{}: {}", place, what()))
      .with_hint(hint_)
      .with_remedy(remedy_, remedy_details_);
}

Error system_failure(std::string_view file, std::string_view action) {
  const std::string cause = std::generic_category().message(errno);
  return {Failure::system, fmt::format("{}: cannot {}: {}", file, action, cause)};
}

}  // namespace fetool
