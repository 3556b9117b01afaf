#include "core/protocols/iris/client.hpp"

#include "core/base/progress.hpp"
#include "core/base/signals_held.hpp"
#include "core/base/text.hpp"
#include "core/protocol/site.hpp"
#include "core/random/system.hpp"

namespace fetool::iris {

Enrolment Client::enrol(const NewEyes& people, login::NewTokens& tokens, Replace replace) {
  auto* server = site().beside<login::Server>(server_role);
  if (server != nullptr) {
    server->peer(name());
    server->expect(people.ids, replace);
  }
  tokens.prepare(people.ids.size());

  const auto enrolled = std::make_shared<std::vector<Person>>();
  std::vector<login::Token> made;
  Progress progress("enrolling", people.ids.size());
  for (std::size_t i = 0; i < people.ids.size(); ++i, progress.advance()) {
    const login::Token& token =
        made.emplace_back(store::fresh_tag(), random::fresh_seed(), people.eyes[i].encoder);
    enrolled->push_back({people.ids[i], token.enrolment,
                         make_record(scheme_of(*this), token, people.eyes[i].bits)});
  }

  // The tokens come first, since a record without its token would lock the person out. A crash
  // before the server's commit leaves only tokens that open nothing; after it, only old ones.
  auto held = std::make_shared<SignalsHeld>();
  const auto write_tokens = [&tokens, ids = people.ids, made] {
    for (std::size_t i = 0; i < made.size(); ++i) {
      tokens.write(ids[i], made[i]);
    }
  };
  if (server == nullptr) {
    site().run().when_made(write_tokens);  // Sealing can end the process, and would strand them.
  }
  site().run().when_delivered(
      [&tokens, held = server != nullptr ? held : nullptr] { tokens.keep(); });
  if (server != nullptr) {
    write_tokens();
    // The records may be there all the same, if it was the last flush that failed.
    site().run().if_failed([server, &tokens, id = people.ids[0], tag = made[0].enrolment] {
      if (server->people().enrolment_of(id) == tag) {
        tokens.keep();
      }
    });
  }
  return {[enrolled] { return each_of(*enrolled); }};
}

Probe Client::make_probe(const Challenge& challenge, const rlwe::PublicKey* attempt_key,
                         const Eye& eye, const login::TokenSource& tokens) {
  const login::Token token = tokens.read(challenge.enrolment);
  if (!eye.encoder.empty() && !token.encoder.empty() && eye.encoder != token.encoder) {
    throw bad_input("{}: was made by the encoder {}, and the enrolled code by {}", eye.place,
                    in_quotes(eye.encoder), in_quotes(token.encoder))
        .with_hint("codes of different iris_code_version do not compare; enrol the person again");
  }
  return {login::TokenSignature(token), challenge.tag,
          count_bits(scheme_of(*this), token, challenge.padded_mask, attempt_key, eye.bits)};
}

Probe Client::answer(const Verified<Challenge>& challenge, const Eye& eye,
                     const login::TokenSource& tokens) {
  return make_probe(*challenge, nullptr, eye, tokens);
}

Probe Client::answer_attempt(const Verified<Attempt>& attempt, const Eye& eye,
                             const login::TokenSource& tokens) {
  Probe probe =
      make_probe(*attempt->challenge.open<Challenge>(*this), &*attempt->public_key, eye, tokens);
  probe.grant = attempt->grant;
  return probe;
}

Attempt KeyServer::make_keys(const Verified<Challenge>& challenge) {
  AttemptKeys keys = make_attempt_keys(scheme_of(*this), challenge->padded_code);
  return {challenge.envelope(),
          Envelope(*this, KeyGrant{challenge->tag, std::move(keys.function_secret)}),
          std::move(keys.public_key)};
}

}  // namespace fetool::iris
