#include "core/protocols/iris/server.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/protocol/permissions.hpp"

namespace fetool::iris {

std::vector<Record> Server::records_of(const store::Person& person) {
  std::vector<Record> records;
  records.reserve(person.samples.size());
  for (const store::Person::Sample& sample : person.samples) {
    records.push_back(record_from_bytes(scheme_of(*this), sample.record, database().path()));
  }
  return records;
}

Challenge Server::challenge(const RequiredClaim& claim) {
  const auto [person, tag] = open_challenge(claim.id);
  Challenge made{tag};
  for (Record& record : records_of(person)) {
    made.samples.push_back({person.samples[made.samples.size()].tag, std::move(record.padded_mask),
                            std::move(record.padded_code)});
  }
  return made;
}

std::pair<std::string, std::vector<Record>> Server::redeem(const Verified<Probe>& probe,
                                                           const Claim& claim) {
  std::optional<Verified<KeyGrant>> grant;
  if (probe->grant &&
      grant.emplace(probe->grant.open<KeyGrant>(*this))->challenge != probe->challenge) {
    throw bad_input("{}: carries the key of another challenge", probe.name());
  }
  return at_place(probe.name(), [&] {
    const std::string id = store::Logins(database(), policy()).redeem_challenge(probe->challenge);
    const store::Person person = people().find(id);
    std::vector<Record> records = records_of(person);
    require_token(person, records.front().token_key, probe->token, probe.sender(), claim);
    if (probe->counts.size() != records.size() ||
        (grant && (*grant)->function_secrets.size() != records.size())) {
      throw bad_input("does not answer for each sample of {}", in_quotes(id));
    }
    for (std::size_t i = 0; grant && i < records.size(); ++i) {
      records[i].function_secret = (*grant)->function_secrets[i];
    }
    return std::pair(id, std::move(records));
  });
}

Verdict Server::attempt(const Verified<Probe>& probe, const Claim& claim) {
  const Scheme& scheme = scheme_of(*this);
  store::Transaction transaction(database());
  const auto [id, records] = redeem(probe, claim);
  const Rule rule = SampleSettings::from_json(params()).eye;
  const store::Log log(database());
  at_place(probe.name(), [&] { ProbeCount{probe.sender().name}.spend(*this, log.time()); });
  // Even a refusal says something of S, so a malformed probe counts as a failure too.
  Verdict verdict;
  std::optional<Error> malformed;
  try {
    std::vector<Comparison> shifts;
    for (std::size_t i = 0; i < records.size(); ++i) {
      std::ranges::copy(compare(scheme, records[i], probe->counts[i]), std::back_inserter(shifts));
    }
    verdict.score = least_distance(shifts, rule.min_bits);
    if (is_match(shifts, rule.min_bits, rule.threshold, rule.full_bits)) {
      verdict.result = Verdict::match;
    }
  } catch (const Error& error) {
    malformed = error;
  }
  record_verdict(log, probe.sender().name, id, verdict);
  transaction.commit();
  if (malformed) {
    throw malformed->at(probe.name());
  }
  return verdict;
}

Verdicts Server::decide(const All<Probe>& probes, const Claim& claim,
                        const login::AwaitedChallenge& awaited) {
  return decide_each<Challenge>(
      probes, awaited, [&](const Verified<Probe>& probe) { redeem(probe, claim); },
      [&](const Verified<Probe>& probe) { return attempt(probe, claim); });
}

Checked Server::check(const login::TokenCheck& tokens) {
  return check_each([&](const store::Person& person) {
    tokens.check(person, records_of(person).front().token_key);
  });
}

}  // namespace fetool::iris
