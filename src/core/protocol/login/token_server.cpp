#include "core/protocol/login/token_server.hpp"

#include "core/base/text.hpp"
#include "core/protocol/logging.hpp"

namespace fetool::login {

void TokenServer::require_token(const store::Person& person, const VerifyingKey& token_key,
                                const TokenSignature& signature, const PublicIdentity& device,
                                const Claim& claim) {
  peer(device.name);  // Still not revoked, now that nothing can change.
  if (!claim.id.empty() && person.id != claim.id) {
    throw bad_input("answers a challenge for someone other than {}", in_quotes(claim.id));
  }
  if (!signature.is_by(token_key)) {
    throw bad_input("was not signed by the token of {}", in_quotes(person.id));
  }
}

void TokenServer::record_verdict(const store::Log& log, const std::string& device,
                                 const std::string& id, Verdict& verdict) {
  const bool matched = verdict.result == Verdict::match;
  if (matched) {
    verdict.ids = {id};
  }
  store::Logins(database(), policy(), log.time()).record_attempt(id, matched);
  log_decisions(log, device, {&verdict, 1}, id);
}

}  // namespace fetool::login
