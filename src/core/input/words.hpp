#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fetool::input {

// Views into a user's text.
using Words = std::vector<std::string_view>;

constexpr bool is_space(char letter) {
  return letter == ' ' || letter == '\t' || letter == '\n';
}

// Without spaces, no-break spaces or line ends around it.
std::string_view trimmed(std::string_view text);
// Trimmed, and without the double quotes around it, if it has them.
std::string_view unquoted(std::string_view cell);
// What a CSV cell says: unquoted, with doubled quotes made single.
std::string cell_text(std::string_view cell);

// A name in lower case with only its letters and digits: "Face ID" and "face_id" are "faceid".
std::string folded(std::string_view name);
// Whether a column, field or array of this name holds ids. Of several, the lowest rank does.
std::optional<std::size_t> id_rank(std::string_view name);
// "embedding", "vectors" and the like.
bool names_vectors(std::string_view name);
// A name that programs give to a column of row numbers, or no name at all.
bool names_row_numbers(std::string_view name);

// The column that an option names, by its header or its number from 1.
std::size_t named_column(const std::string& place, std::string_view name,
                         const std::vector<std::string>& names, std::size_t width);
// Those of the names that have the lowest id_rank.
std::vector<std::size_t> best_id_names(const std::vector<std::string>& names);

// Splits "a, b, c" or "a b c". A missing item becomes an empty word, and items that are separated
// in both ways stay joined, so either fault shows as a word that is no number.
void split_list(std::string_view list, Words& words);
// The inside of "[...]", "[[...]]", "{...}", "(...)" or "array([...], dtype=float32)".
std::optional<std::string_view> inside_brackets(std::string_view cell);

}  // namespace fetool::input
