#include "core/workflows/parties/login_server.hpp"

#include <set>

#include "core/base/progress.hpp"
#include "core/base/text.hpp"
#include "core/workflows/common/results.hpp"

namespace fetool {
namespace {

constexpr std::int64_t most_attempts = 100;
constexpr std::int64_t most_challenge_seconds = 86'400;

std::set<std::string> named_people(const Call& call) {
  if (call.request.operands.empty()) {
    throw usage_error("{} needs an id", call.step.verb);
  }
  return {call.request.operands.begin(), call.request.operands.end()};
}

}  // namespace

const OptionSpecs& login_options() {
  static const OptionSpecs specs{
      {"max-attempts", "N", "failures in a row before a lockout (default 5; 0 for none)"},
      {"challenge-seconds", "N", "how long a challenge lasts (default 120)"}};
  return specs;
}

Json plan_logins(const Options& options) {
  const store::LoginPolicy usual;
  return {{"max_attempts",
           options.integer("max-attempts", 0, most_attempts).value_or(usual.max_attempts)},
          {"challenge_seconds", options.integer("challenge-seconds", 1, most_challenge_seconds)
                                    .value_or(usual.challenge_lifetime.count())}};
}

store::LoginPolicy login_policy_from_json(const Json& params) {
  return {
      integer_field(params, "max_attempts", 0, most_attempts),
      std::chrono::seconds(integer_field(params, "challenge_seconds", 1, most_challenge_seconds))};
}

void warn_of_lax_logins(const store::LoginPolicy& policy, Description& description) {
  if (policy.max_attempts == 0 || policy.max_attempts > store::LoginPolicy().max_attempts) {
    description.warnings.push_back(
        fmt::format("--max-attempts {} gives a stranger more guesses than NIST SP 800-63B allows: "
                    "5 in a row, or 10 with liveness detection",
                    policy.max_attempts));
  }
}

store::People people_of(Party& server) {
  return {server.database(), server.identity().storage_key()};
}

void write_verdicts(Call& call, std::size_t count,
                    const std::function<Verdict(std::size_t)>& decide) {
  for (std::size_t probe = 0; probe < count; ++probe) {
    try {
      write_verdict(call, probe, decide(probe));
    } catch (const Error& error) {
      if (probe > 0 && error.failure() == Failure::refused) {
        call.commit_output();
      }
      throw;
    }
  }
}

void list_people(Call& call) {
  Party server(call, "server");
  for (const std::string& id : people_of(server).ids()) {
    write_line(call, id, {{"id", id}});
  }
}

void unlock_people(Call& call) {
  Party server(call, "server");
  store::Transaction transaction(server.database());
  const store::Logins logins(server.database(), call.params(login_policy_from_json));
  for (const std::string& id : named_people(call)) {
    logins.unlock(people_of(server).find(id).id);
  }
  transaction.commit();
}

void refuse_rekey(Call& call) {
  throw usage_error("{} has no gallery key that the server could change; it needs re-enrolment",
                    call.workflow.name)
      .with_hint("`fetool enroll --replace` gives a person a new record and voids the old");
}

std::vector<store::Person> remove_people(Call& call, Party& server) {
  std::vector<store::Person> removed;
  store::Transaction transaction(server.database());
  for (const std::string& id : named_people(call)) {
    removed.push_back({id, people_of(server).remove(id)});
  }
  transaction.commit();
  return removed;
}

void check_people(Call& call, Party& server,
                  const std::function<void(const store::Person&)>& check) {
  server.database().check_integrity();
  const store::People people = people_of(server);
  const std::vector<std::string> ids = people.ids();
  Progress progress("checking", ids.size());
  for (const std::string& id : ids) {
    // Locked for one record at a time, so that logins go on.
    store::Transaction unchanging(server.database());
    if (people.enrolment_of(id)) {
      const store::Person person = people.find(id);
      unchanging.roll_back();
      check(person);
    }
    progress.advance();
  }
  write_line(call, fmt::format("ok: {} enrolled", ids.size()),
             {{"ok", true}, {"enrolled", ids.size()}});
}

}  // namespace fetool
