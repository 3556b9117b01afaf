#pragma once

#include "cli/input/options.hpp"
#include "core/functions/table_layout.hpp"

namespace fetool {

constexpr OptionSpec like_option{
    "like", "FILE",
    "a sample table, whose columns' names and ranges replace the length and bounds"};

// --like, and those that say how to read its file.
const OptionSpecs& like_options();

// The layout of the sample that --like names. Columns that have no names are called 0, 1, 2.
functions::TableLayout read_sample(const Options& options);

}  // namespace fetool
