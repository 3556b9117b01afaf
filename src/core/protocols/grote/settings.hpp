#pragma once

#include "core/format/json.hpp"
#include "core/schemes/grote/parameters.hpp"

namespace fetool::grote {

// What the parameters in the header of every file come to. Bad input unless they are sound.
Parameters parameters_from_json(const Json& params);

}  // namespace fetool::grote
