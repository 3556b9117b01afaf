#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/commands/call.hpp"

namespace fetool {

constexpr OptionSpec id_option{"id", "ID", "the person: any printable text"};
constexpr OptionSpec ids_option{"ids", "FILE", "an id for each template, in order"};
constexpr OptionSpec replace_option{"replace", "", "replace people who are enrolled already"};

// The value of --id, checked; a usage error if there is none.
std::string required_id(const Call& call);
// The same, but empty if there is none.
std::string claimed_id(const Call& call);

// An id for each template, from --id, --ids, or else the templates' own file. Ids that are
// missing, too many or repeated are errors.
std::vector<std::string> enrolment_ids(const Call& call,
                                       const std::vector<std::optional<std::string>>& own_ids);

}  // namespace fetool
