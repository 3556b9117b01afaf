#include "core/protocols/iris/client.hpp"

#include "core/protocol/login/device.hpp"

namespace fetool::iris {

Enrolment Client::enrol(const Newcomers& people, login::NewTokens& tokens,
                        const Admission& admission) {
  const Scheme& scheme = scheme_of(*this);
  const auto record_of = [&](const login::Token& token, const store::Tag& tag,
                             const Sample& sample) {
    return record_to_bytes(scheme, make_record(scheme, token.for_sample(tag), sample.eye));
  };
  return login::enrolment_of<Person>(
      login::make_samples(*this, people, tokens, admission, record_of));
}

Probe Client::make_probe(const Challenge& challenge, std::span<const rlwe::PublicKey> attempt_keys,
                         const Probes& live, const login::TokenSource& tokens) {
  const login::Token token = tokens.read(challenge.samples.front().tag);
  login::require_same_encoder(token, live.each.front());
  Probe probe{login::TokenSignature(token), challenge.tag};
  for (const Challenge::Enrolled& sample : challenge.samples) {
    probe.counts.push_back(
        count_bits(scheme_of(*this), token.for_sample(sample.tag), sample.padded_mask,
                   attempt_keys.empty() ? nullptr : &attempt_keys[probe.counts.size()],
                   live.each.front().eye));
  }
  return probe;
}

Probe Client::answer(const Verified<Challenge>& challenge, const Probes& live,
                     const login::TokenSource& tokens) {
  return make_probe(*challenge, {}, live, tokens);
}

Probe Client::answer_attempt(const Verified<Attempt>& attempt, const Probes& live,
                             const login::TokenSource& tokens) {
  const auto challenge = attempt->challenge.open<Challenge>(*this);
  if (attempt->public_keys.size() != challenge->samples.size()) {
    attempt.damaged("its keys do not fit its challenge");
  }
  Probe probe = make_probe(*challenge, attempt->public_keys, live, tokens);
  probe.grant = attempt->grant;
  return probe;
}

// Under one master key, each sample's function key would open the other samples' ciphertexts too.
Attempt KeyServer::make_keys(const Verified<Challenge>& challenge) {
  Attempt attempt{challenge.envelope()};
  KeyGrant grant{challenge->tag};
  for (const Challenge::Enrolled& sample : challenge->samples) {
    AttemptKeys keys = make_attempt_keys(scheme_of(*this), sample.padded_code);
    grant.function_secrets.push_back(std::move(keys.function_secret));
    attempt.public_keys.push_back(std::move(keys.public_key));
  }
  attempt.grant = Envelope(*this, std::move(grant));
  return attempt;
}

}  // namespace fetool::iris
