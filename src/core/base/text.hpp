#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/memory.hpp"

namespace fetool {

// Valid UTF-8 with no control, line-breaking or direction-overriding characters.
bool is_printable(std::string_view text);

// `text` with every byte that is_printable objects to written as \xNN.
std::string escape_unprintable(std::string_view text);

// Users' text for a message: in single quotes, and shortened if it is long.
std::string in_quotes(std::string_view text);

// "did you mean 'x'?" if a candidate is near `typed`, or else "choose from a, b, c".
std::string suggest(std::string_view typed, const std::vector<std::string>& candidates);
std::optional<std::string> nearest_spelling(std::string_view typed,
                                            const std::vector<std::string>& candidates);

std::string join(const std::vector<std::string>& words, std::string_view separator);
// "1 row", "2 rows"
std::string count_of(std::uint64_t count, std::string_view noun);
// "64.5 KB", in powers of 1000.
std::string human_size(std::uint64_t bytes);
std::string to_hex(ByteView bytes);
// False unless the text fills `bytes` exactly.
bool from_hex(std::string_view hex, std::span<std::uint8_t> bytes);

// The whole text as one decimal number. No octal, hexadecimal, NaN or infinity.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_real(std::string_view text);

}  // namespace fetool
