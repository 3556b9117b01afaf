#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/input/options.hpp"
#include "core/format/json.hpp"

// The files of params/, which are built into the binary.
namespace fetool {

constexpr OptionSpec params_option{"params", "NAME", "a preset (see `fetool params`) or JSON file"};

std::vector<std::string> preset_names(std::string_view scheme);

// The preset of this name, or else the JSON file at this path, without its "about" field.
Json load_params(std::string_view scheme, const std::string& name_or_path);

}  // namespace fetool
