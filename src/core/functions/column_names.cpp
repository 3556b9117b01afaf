#include "core/functions/column_names.hpp"

#include <cctype>
#include <cstdint>
#include <unordered_map>

namespace fetool {
namespace {

constexpr std::size_t repeated_name = SIZE_MAX;

std::unordered_map<std::string_view, std::size_t> positions_of(
    const std::vector<std::string>& names) {
  std::unordered_map<std::string_view, std::size_t> positions;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (const auto [entry, is_new] = positions.emplace(names[index], index); !is_new) {
      entry->second = repeated_name;
    }
  }
  return positions;
}

}  // namespace

std::string folded(std::string_view name) {
  std::string word;
  for (const char letter : name) {
    if ((letter & 0x80) != 0) {
      word += letter;
    } else if (std::isalnum(letter) != 0) {
      word += static_cast<char>(std::tolower(letter));
    }
  }
  return word;
}

std::optional<std::pair<std::size_t, std::size_t>> swapped_names(
    const std::vector<std::string>& first, const std::vector<std::string>& second) {
  const auto here = positions_of(first);
  const auto there = positions_of(second);
  std::optional<std::size_t> previous;
  for (std::size_t index = 0; index < first.size(); ++index) {
    const auto found = there.find(first[index]);
    if (found != there.end() && found->second != repeated_name && here.at(first[index]) == index) {
      if (previous && found->second < there.at(first[*previous])) {
        return std::pair(*previous, index);
      }
      previous = index;
    }
  }
  return std::nullopt;
}

}  // namespace fetool
