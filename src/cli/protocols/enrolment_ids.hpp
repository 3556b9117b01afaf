#pragma once

#include <string>
#include <vector>

#include "cli/commands/call.hpp"
#include "cli/input/ids.hpp"

namespace fetool {

constexpr OptionSpec id_option{"id", "ID", "the person: any printable text"};
constexpr OptionSpec ids_option{"ids", "FILE",
                                "an id for each template, in order or by a column that both share"};
constexpr OptionSpec replace_option{"replace", "", "replace people who are enrolled already"};

// The value of --id, checked; a usage error if there is none.
std::string required_id(const Call& call);
// The same, but empty if there is none.
std::string claimed_id(const Call& call);

// An id for each of the templates that were added. One that is given twice is an error.
std::vector<std::string> enrolment_ids(input::TemplateIds& templates);

}  // namespace fetool
