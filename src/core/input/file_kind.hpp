#pragma once

#include <optional>
#include <string_view>

#include "core/base/source.hpp"

namespace fetool::input {

enum class FileKind { text, npy, npz, fvecs };

// Looks at the first bytes, and consumes none. An empty file, or one of a kind that is not read,
// is bad input that says what the file is; `wanted` is "vectors", "ids" or "iris codes".
FileKind recognise(Source& source, std::string_view wanted);

// "UTF-16LE" and the like, for text that starts with these bytes; nothing for UTF-8.
std::optional<std::string_view> wide_encoding(std::string_view start);

}  // namespace fetool::input
