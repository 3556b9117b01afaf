#pragma once

#include <string>
#include <vector>

#include "cli/input/vector_reader.hpp"
#include "input/numpy_files.hpp"
#include "support/support.hpp"

// Reads small files in users' formats.
namespace fetool::test {

using Table = std::vector<std::vector<double>>;
using Strings = std::vector<std::string>;
using Length = std::optional<std::size_t>;

inline Table reals_in(std::string_view file, Length length = {}, const Options& options = {}) {
  Source source = Source::from_memory(bytes_of(file), "x");
  Table table;
  for (input::VectorReader reader(source, options, length); reader.next();) {
    const auto values = reader.reals();
    table.emplace_back(values.begin(), values.end());
  }
  return table;
}

inline Strings row_ids_in(std::string_view file, Length length = {}, const Options& options = {}) {
  Source source = Source::from_memory(bytes_of(file), "x");
  Strings ids;
  for (input::VectorReader reader(source, options, length); reader.next();) {
    ids.push_back(reader.labels().id.value_or("(none)"));
  }
  return ids;
}

inline void expect_refused(std::string_view file, std::string_view message, Length length = {},
                           const Options& options = {}) {
  SCOPED_TRACE(file.substr(0, 100));
  expect_error(Failure::bad_input, message, [&] { reals_in(file, length, options); });
}

inline Strings column_names_in(std::string_view file, Length length = {},
                               const Options& options = {}) {
  Source source = Source::from_memory(bytes_of(file), "x");
  input::VectorReader reader(source, options, length);
  reader.next();
  return reader.column_names();
}

// `read` is refused, with a hint that names `option`. With that option it gives `expected`.
template <class Result, class Read>
void expect_hint_works(const std::string& option, const Result& expected, Read read) {
  SCOPED_TRACE(option);
  expect_error(Failure::bad_input, option, [&] { read(Options{}); });
  const std::size_t space = std::min(option.find(' '), option.size());
  std::string value = option.substr(std::min(space + 1, option.size()));
  std::erase(value, '\'');
  EXPECT_NO_THROW(EXPECT_EQ(read(Options{{option.substr(2, space - 2), value}}), expected));
}

inline void expect_settled(std::string_view file, Length length, const std::string& option,
                           const Table& expected) {
  SCOPED_TRACE(file.substr(0, 100));
  expect_hint_works(option, expected,
                    [&](const Options& options) { return reals_in(file, length, options); });
}

// With the length known and unknown.
inline void expect_rows(std::string_view file, const Table& expected) {
  SCOPED_TRACE(file.substr(0, 100));
  EXPECT_NO_THROW(EXPECT_EQ(reals_in(file), expected));
  EXPECT_NO_THROW(EXPECT_EQ(reals_in(file, expected[0].size()), expected));
}

}  // namespace fetool::test
