#pragma once

#include <functional>

#include "core/store/logins.hpp"
#include "core/workflows/common/results.hpp"
#include "core/workflows/parties/party.hpp"

// What the servers of the 1:1 protocols share: the policy on attempts, and the gallery commands.
namespace fetool {

constexpr OptionSpec challenge_option{"challenge", "FILE", "the message that this probe answers"};

// --max-attempts and --challenge-seconds, and their place in a setup's parameters.
const OptionSpecs& login_options();
Json plan_logins(const Options& options);
store::LoginPolicy login_policy_from_json(const Json& params);
void warn_of_lax_logins(const store::LoginPolicy& policy, Description& description);

store::People people_of(Party& server);

// Writes the verdicts of probes 0 to count - 1. If their failures bring on a lockout, those already
// decided are still printed.
void write_verdicts(Call& call, std::size_t count,
                    const std::function<Verdict(std::size_t)>& decide);

// The steps, for the server or for everyone.
void list_people(Call& call);
void unlock_people(Call& call);
void refuse_rekey(Call& call);
// Returns those removed, without their records.
std::vector<store::Person> remove_people(Call& call, Party& server);
// `check` throws if the protocol cannot use the person's record.
void check_people(Call& call, Party& server,
                  const std::function<void(const store::Person&)>& check);

}  // namespace fetool
