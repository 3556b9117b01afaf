#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/input/vector_reader.hpp"

// What the plainest files must give, worked out by strtod, GMP and another JSON parser.
namespace fetool::fuzz {

using Vectors = std::vector<std::vector<double>>;

// Nothing unless the file is a JSON array of equally long arrays of numbers.
std::optional<Vectors> plain_json_vectors(std::string_view file);
// Nothing unless it is 2 to 7 numbers and their commas on each line, and cannot have a header.
std::optional<Vectors> plain_csv_vectors(std::string_view file);

// If `word` is a number, it must be read exactly, and rounded to `step` with ties to even.
void require_exact_number(const std::string& word, const std::optional<std::string>& step,
                          const input::IntegerRange& range);

}  // namespace fetool::fuzz
