#pragma once

#include "cli/commands/workflow.hpp"
#include "core/store/logins.hpp"

namespace fetool {

// --max-attempts and --challenge-seconds, and their place in a setup's parameters.
const OptionSpecs& login_options();
Json plan_logins(const Options& options);
void warn_of_lax_logins(const store::LoginPolicy& policy, Description& description);

// For a login whose successes must be limited too. `params` has those of plan_logins.
constexpr OptionSpec hourly_limit_option{"max-queries", "N",
                                         "logins for one id in an hour (default 100; 0 for none)"};
void plan_hourly_limit(const Options& options, Json& params);

}  // namespace fetool
