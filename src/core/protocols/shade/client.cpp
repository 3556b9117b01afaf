#include "core/protocols/shade/client.hpp"

#include <algorithm>

#include "core/format/seed_of.hpp"
#include "core/format/stored_secret.hpp"
#include "core/protocol/login/device.hpp"
#include "core/protocol/site.hpp"
#include "core/random/system.hpp"
#include "core/store/queries.hpp"

namespace fetool::shade {
namespace {

constexpr std::uint16_t for_table_share = 5;

store::Tag query_of(const Digest& request) {
  store::Tag tag{};
  std::copy_n(request.begin(), tag.size(), tag.begin());
  return tag;
}

store::SentQueries sent_queries(Party& device) {
  return {device.database(), device.site().params(login::policy_from_json),
          store::now(device.database())};
}

// The token alone would not do. Whoever steals it could then read a recorded response, and log in
// with the live template that it holds.
Seed memo_key(const login::Token& token, const Seed& secret) {
  return seed_of({label("fetool shade memo"), token.seed, secret});
}

}  // namespace

Seed share_seed(const login::Token& token, const store::Tag& sample) {
  return token.for_sample(sample).seed_for(for_table_share);
}

Enrolment Client::enrol(const Newcomers& people, login::NewTokens& tokens,
                        const Admission& admission) {
  const Scheme& scheme = scheme_of(*this);
  const auto make_record = [&](const login::Token& token, const store::Tag& tag,
                               const Sample& sample) {
    Share share =
        at_place(sample.place, [&] { return scheme.enrol(sample, share_seed(token, tag)); });
    return Record{token.signing_key().verifying_key(), std::move(share)}.to_bytes(scheme.table());
  };
  return login::enrolment_of<Person>(
      login::make_samples(*this, people, tokens, admission, make_record));
}

Probe Client::ask(const Verified<Challenge>& challenge, const Probes& live,
                  const login::TokenSource& tokens, Presence presence) {
  const Scheme& scheme = scheme_of(*this);
  const Sample& sample = live.each.front();
  const login::Token token = tokens.read(challenge->enrolment);
  login::require_same_encoder(token, sample);
  Choices choices = at_place(sample.place, [&] { return scheme.choose(sample); });
  const Seed seed = random::fresh_seed();
  ot::Requested requested = at_place(challenge.name(), [&] {
    return ot::request_transfers(challenge->opening, scheme.table().plan.bits_of(choices), seed,
                                 context_of(*this, challenge->tag));
  });
  return probe_of(challenge->tag, std::move(requested), std::move(choices), token, presence);
}

Probe Client::probe_of(const store::Tag& challenge, ot::Requested requested, Choices choices,
                       const login::Token& token, Presence presence) {
  const Seed secret = random::fresh_seed();
  Bytes memo =
      Memo{requested.kept, std::move(choices)}.encrypt(memo_key(token, secret), requested.digest);
  keep_secret(requested.digest, secret, presence);
  return {login::TokenSignature(token), challenge, std::move(requested.request), std::move(memo)};
}

Sums Client::add_up(const Verified<Response>& response, const login::TokenSource& tokens) {
  const Table& table = scheme_of(*this).table();
  const login::Token token = tokens.read(response->enrolment);
  const Seed secret = at_place(response.name(), [&] { return use_secret(response->request); });
  const auto memo =
      Memo::decrypt(table, response->memo, memo_key(token, secret), response->request);
  if (!memo) {
    throw bad_input("{}: does not answer a probe of this device and token", response.name());
  }
  const ot::Transfers received =
      ot::receive_transfers(memo->keys, table.plan.blocks, response->request);
  Sums sums{login::TokenSignature(token), response->challenge, response->request};
  for (const Response::Part& part : response->parts()) {
    if (sums.masked.size() == store::most_samples) {
      response.damaged("it has too many samples");
    }
    sums.masked.push_back(shade::add_up(table, table.token_share(share_seed(token, part.sample)),
                                        received, static_cast<std::uint16_t>(sums.masked.size()),
                                        memo->choices, part.offer));
  }
  return sums;
}

void Client::keep_secret(const Digest& request, const Seed& secret, Presence presence) {
  if (presence.stays) {
    secret_in_memory_.emplace(request, secret);
    return;
  }
  const Bytes stored = encrypt_stored(secret, request, identity().storage_key());
  store::Transaction transaction(database());
  sent_queries(*this).send(query_of(request), {}, stored);
  transaction.commit();
}

Seed Client::use_secret(const Digest& request) {
  if (const auto held = std::exchange(secret_in_memory_, {}); held && held->first == request) {
    return held->second;
  }
  store::Transaction transaction(database());
  const auto stored = sent_queries(*this).capture_of(query_of(request));
  transaction.commit();  // Those that have expired are gone, whatever follows.
  if (!stored) {
    throw refusal("has been used already, or has expired, or is for another device")
        .with_hint("each login needs a new challenge");
  }
  const auto plain = decrypt_stored(*stored, request, identity().storage_key());
  if (!plain) {
    throw bad_input("does not fit what {} has of its probe", database().path());
  }
  site().run().when_delivered([this, request] {
    store::Transaction erasing(database());
    sent_queries(*this).forget(query_of(request));
    erasing.commit();
  });
  Seed secret;
  ByteReader(*plain, database().path()).fill(secret);
  return secret;
}

}  // namespace fetool::shade
