#pragma once

#include <cstddef>

// Far above real use, and low enough that a file beyond them is refused at once. docs/inputs.md
// states each of them.
namespace fetool::input::limits {

constexpr std::size_t vector_length = std::size_t{1} << 22;
constexpr std::size_t record_cells = vector_length + 1024;
constexpr std::size_t record_bytes = std::size_t{128} << 20;
constexpr std::size_t number_characters = 1100;  // The longest double, written in full, fits.
constexpr std::size_t json_depth = 32;
// Of a JSON value that is held whole.
constexpr std::size_t json_bytes = std::size_t{1} << 30;
constexpr std::size_t json_fields = std::size_t{1} << 22;
constexpr std::size_t array_header_bytes = std::size_t{64} << 10;
constexpr std::size_t array_dimensions = 8;
constexpr std::size_t array_bytes = std::size_t{1} << 40;
constexpr std::size_t array_ids = std::size_t{1} << 24;
constexpr std::size_t archive_members = std::size_t{1} << 17;
// What is compressed may inflate to the larger of these two.
constexpr std::size_t inflated_bytes = std::size_t{256} << 20;
constexpr std::size_t inflation_ratio = 200;

}  // namespace fetool::input::limits
