#include "cli/protocols/login_options.hpp"

#include "core/protocol/login/server.hpp"

namespace fetool {

const OptionSpecs& login_options() {
  static const OptionSpecs specs{
      {"max-attempts", "N", "failures in a row before a lockout (default 5; 0 for none)"},
      {"challenge-seconds", "N", "how long a challenge lasts (default 120)"}};
  return specs;
}

Json plan_logins(const Options& options) {
  const store::LoginPolicy usual;
  return {
      {"max_attempts", options.integer("max-attempts", 0, store::Logins::most_failures)
                           .value_or(usual.max_attempts)},
      {"challenge_seconds", options.integer("challenge-seconds", 1, login::most_challenge_seconds)
                                .value_or(usual.challenge_lifetime.count())}};
}

void plan_hourly_limit(const Options& options, Json& params) {
  constexpr std::int64_t usual = 100;
  // Turning the lockout off is for trials, which this limit would stop too.
  const bool on_trial = login::policy_from_json(params).max_attempts == 0;
  params["max_queries"] = options.integer(hourly_limit_option.name, 0, login::highest_hourly_limit)
                              .value_or(on_trial ? 0 : usual);
}

void warn_of_lax_logins(const store::LoginPolicy& policy, Description& description) {
  if (policy.max_attempts == 0 || policy.max_attempts > store::LoginPolicy().max_attempts) {
    description.warnings.push_back(
        fmt::format("--max-attempts {} gives a stranger more guesses than NIST SP 800-63B allows: "
                    "5 in a row, or 10 with liveness detection",
                    policy.max_attempts));
  }
}

}  // namespace fetool
