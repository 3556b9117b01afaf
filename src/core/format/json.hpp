#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

namespace fetool {

using Json = nlohmann::ordered_json;

// One JSON object from a file. Malformed text, a repeated name or deep nesting is bad input.
Json parse_json_object(std::string_view text);

// On one line. Bytes that are not UTF-8 are replaced.
std::string json_line(const Json& value);

// Fields of an object that came from a file. One that is missing, of another type or out of range
// is bad input.
const Json& any_field(const Json& object, std::string_view name);
std::string text_field(const Json& object, std::string_view name);
std::int64_t integer_field(const Json& object, std::string_view name, std::int64_t least,
                           std::int64_t most);
double real_field(const Json& object, std::string_view name, double least, double most);
std::vector<std::uint32_t> words_field(const Json& object, std::string_view name);

// A misspelt name would otherwise be passed over in silence.
void refuse_unknown_fields(const Json& object, const std::vector<std::string>& known);

}  // namespace fetool
