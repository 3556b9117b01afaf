#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/options.hpp"
#include "core/base/source.hpp"
#include "core/input/id_rules.hpp"

namespace fetool::input {

// The ids or labels of a user's file, in order, each checked. Repeats are the caller's business.
std::vector<std::string> read_ids(Source& source, const Options& options);
// The same, where there must be one for each template. `noun` is "id" or "label".
std::vector<std::string> read_id_for_each(Source& source, const Options& options,
                                          std::size_t templates, std::string_view noun);

}  // namespace fetool::input
