#include "core/input/vector_files.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/input/names.hpp"

namespace fetool::input {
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

std::string comparable_name(std::string_view name) {
  return folded(name);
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

void VectorFiles::compare_names(const std::string& file, const std::vector<std::string>& names) {
  std::vector<std::string> comparable(names.size());
  std::ranges::transform(names, comparable.begin(), comparable_name);
  if (names.empty() || seen_.contains(comparable)) {
    return;
  }
  for (const auto& [earlier, earlier_file] : seen_) {
    if (const auto pair = swapped_names(comparable, earlier)) {
      throw bad_input("{}: has the column {} before {}, but {} has them the other way round", file,
                      in_quotes(names[pair->first]), in_quotes(names[pair->second]), earlier_file)
          .with_hint("list the columns by name with --columns, which orders every file alike");
    }
  }
  if (seen_.empty()) {
    names_ = names;
  }
  seen_.emplace(std::move(comparable), file);
}

void VectorFiles::read(Source& source, const std::function<void(VectorReader&)>& take) {
  VectorReader reader(source, options_, length_);
  for (bool is_first = true; reader.next(); is_first = false) {
    if (is_first) {
      length_ = reader.length();
      compare_names(source.name(), reader.column_names());
    }
    take(reader);
  }
}

}  // namespace fetool::input
