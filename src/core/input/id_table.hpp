#pragma once

#include <string>
#include <vector>

#include "core/input/text_stream.hpp"

namespace fetool::input {

// The ids in a text that has one on each line, alone or in a column of a table.
std::vector<std::string> ids_of_table(TextStream& text, const Options& options);

}  // namespace fetool::input
