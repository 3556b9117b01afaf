#include "cli/input/vector_files.hpp"

#include <algorithm>

#include "cli/input/names.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace fetool::input {

void VectorFiles::compare_names(const std::string& file, const std::vector<std::string>& names) {
  std::vector<std::string> comparable(names.size());
  std::ranges::transform(names, comparable.begin(), folded);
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
