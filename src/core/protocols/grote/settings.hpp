#pragma once

#include "core/format/json.hpp"
#include "core/schemes/grote/parameters.hpp"

namespace fetool::grote {

// What the parameters in the header of every file come to. Bad input unless they are sound.
Parameters parameters_from_json(const Json& params);
// For Protocol::retune.
void retune(const Json& of_setup, Json& params);
// The ends of a band are whole thousandths from the threshold, but for binary rounding.
double tidy_band_end(double value);

}  // namespace fetool::grote
