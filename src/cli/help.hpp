#pragma once

#include <string>

#include "cli/verb.hpp"

namespace fetool::cli {

// Lists the verbs of a group such as "gallery", or with none, all of them.
std::string overview(const std::string& group);
std::string help_for(const Verb& verb);

}  // namespace fetool::cli
