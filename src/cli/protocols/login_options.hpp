#pragma once

#include "cli/commands/workflow.hpp"
#include "core/store/logins.hpp"

namespace fetool {

// --max-attempts and --challenge-seconds, and their place in a setup's parameters.
const OptionSpecs& login_options();
Json plan_logins(const Options& options);
void warn_of_lax_logins(const store::LoginPolicy& policy, Description& description);

}  // namespace fetool
