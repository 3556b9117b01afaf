#pragma once

#include "core/protocol/identification/hits.hpp"
#include "core/protocol/identification/member.hpp"
#include "core/protocol/samples.hpp"
#include "core/protocols/grote/messages.hpp"

namespace fetool::grote {

// Under each key's name the provider keeps a seed, a gate the public key, and the server the
// switching keys.
struct NewKeys {
  NewKeys(const Scheme& scheme, std::int64_t generation);

  std::string name;
  Seed seed;
  ckks::SecretKey secret;
  ckks::SwitchingKeys search;
  identification::StoredKey for_provider;
  identification::StoredKey for_gate;
};

// Has the secret key. It enrols people, and reads each decision from the server's indicators.
class Provider : public identification::Member {
 public:
  using Member::Member;

  Enrolment enrol(const Newcomers& people);
  // For people that it is about to enrol, among everyone.
  Probe look_for(const Probes& probes);
  Verdicts decide(const All<Indicators>& answers, const Claim& claim, Lifetime lifetime,
                  const Awaited& awaited, const identification::HitCheck& hits);
  NewGallery reencrypt(const Verified<OldGallery>& old);

  void load_keys() override { secret_key(keyring().oldest()); }

 private:
  const ckks::SecretKey& secret_key(const std::string& name);
  Pieces<NewBlock> reencrypt_blocks(Verified<OldGallery> old, const NewKeys& keys);

  identification::KeyCache<ckks::SecretKey> secret_key_;
};

// Has the public key, and learns a decision only from the provider, over a route.
class Gate : public identification::Member {
 public:
  using Member::Member;

  Probe encrypt(const Probes& probes, const Claim& claim);

 private:
  identification::KeyCache<ckks::Sample> public_key_;
};

}  // namespace fetool::grote
