#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// How the names of columns are compared.
namespace fetool {

// In lower case, with only its letters and digits: "Face ID" and "face_id" are "faceid".
std::string folded(std::string_view name);

// The positions in `first` of two names that `second` has the other way round. The names are
// compared as they stand, so they may be digests. One that is in a list twice tells nothing.
std::optional<std::pair<std::size_t, std::size_t>> swapped_names(
    const std::vector<std::string>& first, const std::vector<std::string>& second);

}  // namespace fetool
