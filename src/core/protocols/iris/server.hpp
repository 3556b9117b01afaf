#pragma once

#include "core/protocol/login/token_server.hpp"
#include "core/protocols/iris/messages.hpp"

namespace fetool::iris {

// Keeps padded codes, and learns the distances. Each of its steps is one transaction.
class Server : public login::TokenServer {
 public:
  using login::TokenServer::TokenServer;

  Challenge challenge(const RequiredClaim& claim);
  Verdicts decide(const All<Probe>& probes, const Claim& claim,
                  const login::AwaitedChallenge& awaited);
  Checked check(const login::TokenCheck& tokens);

 private:
  std::optional<VerifyingKey> token_key(const store::Person& person) override {
    return records_of(person).front().token_key;
  }
  std::vector<Record> records_of(const store::Person& person);
  // Within a transaction: uses the challenge up, and gives the id and records that it was for. A
  // probe that is refused here costs no attempt.
  std::pair<std::string, std::vector<Record>> redeem(const Verified<Probe>& probe,
                                                     const Claim& claim);
  Verdict attempt(const Verified<Probe>& probe, const Claim& claim);
};

}  // namespace fetool::iris
