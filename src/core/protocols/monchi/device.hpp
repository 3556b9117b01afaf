#pragma once

#include "core/protocol/identification/hits.hpp"
#include "core/protocol/identification/member.hpp"
#include "core/protocol/samples.hpp"
#include "core/protocols/monchi/messages.hpp"

namespace fetool::monchi {

// A gate or an enroller. Each has only the public key.
class Device : public identification::Member {
 public:
  using Member::Member;

  Enrolment enrol(const Newcomers& people);
  Probe encrypt(const Probes& probes, const Claim& claim);
  // An enroller's, which is always a search of everyone.
  Probe look_for(const Probes& probes) { return encrypt(probes, {}); }
  Verdicts decide(const All<DecisionShare>& shares, const Claim& claim, Lifetime lifetime,
                  const Awaited& awaited, const identification::HitCheck& hits);

 private:
  const bgv::PublicKey& public_key(const std::string& name);

  identification::KeyCache<bgv::PublicKey> public_key_;
};

}  // namespace fetool::monchi
