#include "core/protocols/shade/server.hpp"

#include <algorithm>

#include "core/protocol/permissions.hpp"

namespace fetool::shade {

store::HourlyLogins Server::hourly_logins() {
  return {database(), login::hourly_limit_of(params()), store::now(database())};
}

Record Server::record_of(const store::Person::Sample& sample) {
  return Record::from_bytes(scheme_of(*this).table(), sample.record, database().path());
}

Seed Server::transfer_seed(const store::Tag& challenge) const {
  return derived_seed("fetool shade transfers", challenge);
}

Seed Server::mask_seed(const store::Tag& challenge, const Digest& request) const {
  return derived_seed("fetool shade masks", ByteWriter().raw(challenge).raw(request).view());
}

store::Tag Server::answered(const store::Tag& challenge, const PublicIdentity& device) const {
  const Seed seed = derived_seed("fetool shade answered",
                                 ByteWriter().raw(challenge).raw(device.verifying_key).view());
  store::Tag tag{};
  std::copy_n(seed.begin(), tag.size(), tag.begin());
  return tag;
}

store::Tag Server::issue_challenge(const std::string& id) {
  const store::Tag tag = TokenServer::issue_challenge(id);
  hourly_logins().require_room(id);
  return tag;
}

Challenge Server::challenge(const RequiredClaim& claim) {
  const auto [person, tag] = open_challenge(claim.id);
  return {tag, person.enrolment,
          ot::BaseReceiver(transfer_seed(tag), context_of(*this, tag)).open()};
}

Response Server::evaluate(const Verified<Probe>& probe) {
  const PublicIdentity& device = probe.sender();
  // The challenge is spent before the request is looked at, whatever then becomes of the response.
  store::Person person = at_place(probe.name(), [&] {
    store::Transaction transaction(database());
    store::Person found =
        people().find(store::Logins(database(), policy())
                          .rename_challenge(probe->challenge, answered(probe->challenge, device)));
    require_token(found, record_of(found.samples.front()).token_key, probe->token, device, {});
    hourly_logins().require_room(found.id);
    const store::Log log(database());
    ProbeCount{device.name}.spend(*this, log.time());
    log.add({"probe", device.name, "claim", 1, found.id});
    transaction.commit();
    return found;
  });
  ot::Transfers sent = ot::send_transfers(probe->request, transfer_seed(probe->challenge),
                                          context_of(*this, probe->challenge));
  Response response{probe->challenge, person.enrolment, sent.digest, probe->memo};
  response.parts = [this, person = std::move(person), sent = std::move(sent),
                    masks = mask_seed(response.challenge, response.request)] {
    return offer_each(person, sent, masks);
  };
  return response;
}

Pieces<Response::Part> Server::offer_each(const store::Person& person, const ot::Transfers& sent,
                                          const Seed& masks) {
  for (std::size_t i = 0; i < person.samples.size(); ++i) {
    Response::Part part;
    part.sample = person.samples[i].tag;
    part.offer = make_offer(scheme_of(*this).table(), record_of(person.samples[i]).share, sent,
                            static_cast<std::uint16_t>(i), masks);
    co_yield part;
  }
}

store::Person Server::redeem(const Verified<Sums>& sums, const Claim& claim) {
  return at_place(sums.name(), [&] {
    store::Person person =
        people().find(store::Logins(database(), policy())
                          .redeem_challenge(answered(sums->challenge, sums.sender())));
    require_token(person, record_of(person.samples.front()).token_key, sums->token, sums.sender(),
                  claim);
    return person;
  });
}

Verdict Server::attempt(const Verified<Sums>& sums, const Claim& claim) {
  const Scheme& scheme = scheme_of(*this);
  store::Transaction transaction(database());
  const store::Person person = redeem(sums, claim);
  at_place(sums.name(), [&] { hourly_logins().count(person.id); });

  const Seed masks = mask_seed(sums->challenge, sums->request);
  std::vector<Counters> opened;
  for (std::size_t i = 0; i < std::min(sums->masked.size(), person.samples.size()); ++i) {
    if (auto sum = open_sum(scheme.table(), record_of(person.samples[i]).share,
                            static_cast<std::uint16_t>(i), masks, sums->masked[i])) {
      opened.push_back(std::move(*sum));
    }
  }
  // Every sample's must open, or a device could spoil the others to question one alone.
  const store::Log log(database());
  Verdict verdict;
  if (opened.size() == person.samples.size()) {
    verdict = scheme.judge(opened, SampleSettings::from_json(params()));
  } else {
    log.add_refusal(sums.sender().name, "forged-sum");
  }
  record_verdict(log, sums.sender().name, person.id, verdict);
  transaction.commit();
  return verdict;
}

Verdicts Server::decide(const All<Sums>& all, const Claim& claim,
                        const login::AwaitedChallenge& awaited) {
  return decide_each<Challenge>(
      all, awaited, [&](const Verified<Sums>& sums) { redeem(sums, claim); },
      [&](const Verified<Sums>& sums) { return attempt(sums, claim); });
}

Checked Server::check(const login::TokenCheck& tokens) {
  return check_each([&](const store::Person& person) {
    for (const store::Person::Sample& sample : person.samples) {
      record_of(sample);
    }
    tokens.check(person, record_of(person.samples.front()).token_key);
  });
}

}  // namespace fetool::shade
