#pragma once

#include "core/protocol/login/token_server.hpp"
#include "core/protocols/shade/messages.hpp"
#include "core/store/hourly_logins.hpp"

namespace fetool::shade {

// Keeps one share of each table, and learns the counters. Each of its steps is one transaction, and
// the secrets of a login follow from its challenge, so the store holds nothing else of it.
class Server : public login::TokenServer {
 public:
  using login::TokenServer::TokenServer;

  Challenge challenge(const RequiredClaim& claim);
  Response evaluate(const Verified<Probe>& probe);
  Verdicts decide(const All<Sums>& all, const Claim& claim, const login::AwaitedChallenge& awaited);
  Checked check(const login::TokenCheck& tokens);

 private:
  store::Tag issue_challenge(const std::string& id) override;
  store::HourlyLogins hourly_logins();
  Record record_of(const store::Person::Sample& sample);

  Seed transfer_seed(const store::Tag& challenge) const;
  Seed mask_seed(const store::Tag& challenge, const Digest& request) const;
  // What the store calls a challenge once it is answered. Nobody else can work that out, so no
  // probe can name it.
  store::Tag answered(const store::Tag& challenge, const PublicIdentity& device) const;

  Pieces<Response::Part> offer_each(const store::Person& person, const ot::Transfers& sent,
                                    const Seed& masks);
  // Within a transaction: uses the challenge up. Sums that are refused here cost no attempt.
  store::Person redeem(const Verified<Sums>& sums, const Claim& claim);
  Verdict attempt(const Verified<Sums>& sums, const Claim& claim);
};

}  // namespace fetool::shade
