#pragma once

#include <string>

#include "cli/commands/call.hpp"

namespace fetool {

constexpr OptionSpec id_option{"id", "ID", "the person: any printable text"};
constexpr OptionSpec ids_option{"ids", "FILE",
                                "an id for each template, in order or by a column that both share"};
constexpr OptionSpec replace_option{"replace", "", "replace people who are enrolled already"};
constexpr OptionSpec add_option{"add", "", "give people who are enrolled already more samples"};

// The value of --id, checked; a usage error if there is none.
std::string required_id(const Call& call);
// The same, but empty if there is none.
std::string claimed_id(const Call& call);

}  // namespace fetool
