#pragma once

#include <string>
#include <string_view>
#include <vector>

// The cells of users' text, and the lists inside them.
namespace fetool::input {

using Words = std::vector<std::string_view>;

constexpr std::size_t nowhere = std::string_view::npos;

constexpr bool is_space(char letter) {
  return letter == ' ' || letter == '\t' || letter == '\n';
}

// Without spaces, no-break spaces or line ends around it.
std::string_view trimmed(std::string_view text);
// Trimmed, and without the double quotes around it, if it has them.
std::string_view unquoted(std::string_view cell);
// What a CSV cell says: unquoted, with doubled quotes made single.
std::string cell_text(std::string_view cell);

// Splits "a, b, c" or "a b c". A missing item becomes an empty word, and items that are separated
// in both ways stay joined, so either fault shows as a word that is no number.
void split_list(std::string_view list, Words& words);
// The insides of the innermost brackets of "[array([1, 2], dtype=int8), [3 4]]", or that of "{1,2}"
// or "(1, 2)". Anything else is given whole.
Words lists_in(std::string_view cell);

// A missing number is "nan" or the like. A list is a whole vector in one cell.
enum class CellKind { empty, text, integer, fraction, missing, list };
CellKind kind_of(std::string_view cell);
// How many values a cell holds: none, one, or those of its first list.
std::size_t values_in(std::string_view cell);

}  // namespace fetool::input
