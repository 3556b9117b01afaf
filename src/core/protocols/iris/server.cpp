#include "core/protocols/iris/server.hpp"

#include "core/base/text.hpp"
#include "core/protocol/logging.hpp"
#include "core/protocol/permissions.hpp"

namespace fetool::iris {

Record Server::record_of(const store::Person& person) {
  return record_from_bytes(scheme_of(*this), person.record, database().path());
}

Enrolled Server::enrol(const All<Enrolment>& enrolments, Replace replace) {
  Enrolled enrolled;
  store::Transaction transaction(database());
  for (const Verified<Enrolment>& enrolment : enrolments) {
    std::vector<store::Person> added;
    for (const Person& person : enrolment->people()) {
      added.push_back(
          {person.id, person.enrolment, record_to_bytes(scheme_of(*this), person.record)});
    }
    add(enrolment.sender().name, added, replace);
    enrolled.count += added.size();
  }
  transaction.commit();
  return enrolled;
}

Challenge Server::challenge(const RequiredClaim& claim) {
  const auto [person, tag] = open_challenge(claim.id);
  Record record = record_of(person);
  return {tag, person.enrolment, std::move(record.padded_mask), std::move(record.padded_code)};
}

std::pair<std::string, Record> Server::redeem(const Verified<Probe>& probe, const Claim& claim) {
  std::optional<Verified<KeyGrant>> grant;
  if (probe->grant &&
      grant.emplace(probe->grant.open<KeyGrant>(*this))->challenge != probe->challenge) {
    throw bad_input("{}: carries the key of another challenge", probe.name());
  }
  return at_place(probe.name(), [&] {
    const std::string id = store::Logins(database(), policy()).redeem_challenge(probe->challenge);
    Record record = record_of(people().find(id));
    peer(probe.sender().name);  // Still not revoked, now that nothing can change.
    if (!claim.id.empty() && id != claim.id) {
      throw bad_input("answers a challenge for someone other than {}", in_quotes(claim.id));
    }
    if (!probe->token.is_by(record.token_key)) {
      throw bad_input("was not signed by the token of {}", in_quotes(id));
    }
    if (grant) {
      record.function_secret = (*grant)->function_secret;
    }
    return std::pair(id, std::move(record));
  });
}

Verdict Server::attempt(const Verified<Probe>& probe, const Claim& claim) {
  const Scheme& scheme = scheme_of(*this);
  store::Transaction transaction(database());
  const auto [id, record] = redeem(probe, claim);
  const store::Log log(database());
  at_place(probe.name(), [&] { ProbeCount{probe.sender().name}.spend(*this, log.time()); });
  // Even a refusal says something of S, so a malformed probe counts as a failure too.
  Verdict verdict;
  std::optional<Error> malformed;
  try {
    const std::vector<Comparison> shifts = compare(scheme, record, probe->counts);
    verdict.score = least_distance(shifts, scheme.min_bits);
    if (is_match(shifts, scheme.min_bits, scheme.threshold, scheme.full_bits)) {
      verdict.result = Verdict::match;
      verdict.ids = {id};
    }
  } catch (const Error& error) {
    malformed = error;
  }
  store::Logins(database(), policy(), log.time())
      .record_attempt(id, verdict.result == Verdict::match);
  log_decisions(log, probe.sender().name, {&verdict, 1}, id);
  transaction.commit();
  if (malformed) {
    throw malformed->at(probe.name());
  }
  return verdict;
}

Verdicts Server::decide(const All<Probe>& probes, const Claim& claim,
                        const AwaitedChallenge& awaited) {
  if (awaited.challenge) {
    const auto challenge = awaited.challenge.open<Challenge>(*this);
    for (const Verified<Probe>& probe : probes) {
      if (probe->challenge != challenge->tag) {
        throw refusal("{}: answers another challenge than {}", probe.name(), challenge.name());
      }
    }
  }
  if (probes.size() > 1) {
    // A rehearsal, rolled back, so that one bad probe costs the others nothing.
    const store::Transaction rehearsal(database());
    for (const Verified<Probe>& probe : probes) {
      redeem(probe, claim);
    }
  }
  Verdicts verdicts;
  try {
    for (const Verified<Probe>& probe : probes) {
      verdicts.each.push_back(attempt(probe, claim));
    }
  } catch (const Error&) {
    verdicts.stopped_by = std::current_exception();
  }
  return verdicts;
}

Checked Server::check(const login::TokenCheck& tokens) {
  return check_each(
      [&](const store::Person& person) { tokens.check(person, record_of(person).token_key); });
}

}  // namespace fetool::iris
