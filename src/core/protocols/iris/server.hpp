#pragma once

#include "core/protocols/iris/messages.hpp"

namespace fetool::iris {

// The challenge that the probes must answer, if the caller has one in mind.
struct AwaitedChallenge {
  Envelope challenge;
};

// Keeps padded codes, and learns the distances. Each of its steps is one transaction.
class Server : public login::Server {
 public:
  using login::Server::Server;

  Enrolled enrol(const All<Enrolment>& enrolments, const Admission& admission);
  Challenge challenge(const RequiredClaim& claim);
  Verdicts decide(const All<Probe>& probes, const Claim& claim, const AwaitedChallenge& awaited);
  Checked check(const login::TokenCheck& tokens);

 private:
  std::vector<Record> records_of(const store::Person& person);
  // Within a transaction: uses the challenge up, and gives the id and records that it was for. A
  // probe that is refused here costs no attempt.
  std::pair<std::string, std::vector<Record>> redeem(const Verified<Probe>& probe,
                                                     const Claim& claim);
  Verdict attempt(const Verified<Probe>& probe, const Claim& claim);
};

}  // namespace fetool::iris
