#pragma once

#include "core/protocol/login/server.hpp"
#include "core/protocol/login/token.hpp"
#include "core/store/log.hpp"

namespace fetool::login {

// The challenge that the last messages must answer, if the caller has one in mind.
struct AwaitedChallenge {
  Envelope challenge;
};

// The server of a login in which people carry tokens, and the server decides.
class TokenServer : public Server {
 public:
  using Server::Server;

  // A `Person` is a NewSample.
  template <class Person>
  Enrolled enrol(const All<Enrolment<Person>>& enrolments, const Admission& admission) {
    Enrolled enrolled;
    store::Transaction transaction(database());
    for (const Verified<Enrolment<Person>>& enrolment : enrolments) {
      std::vector<NewSample> added;
      for (const NewSample& sample : enrolment->people()) {
        added.push_back(sample);
      }
      add(enrolment.sender().name, added, admission);
      enrolled.count += added.size();
    }
    transaction.commit();
    return enrolled;
  }

 protected:
  // Within the transaction that uses a challenge for `person`: the device is still listed, they are
  // whom the caller expects, and their token has signed.
  void require_token(const store::Person& person, const VerifyingKey& token_key,
                     const TokenSignature& signature, const PublicIdentity& device,
                     const Claim& claim);
  // Counts and logs an attempt, and gives a match its id.
  void record_verdict(const store::Log& log, const std::string& device, const std::string& id,
                      Verdict& verdict);

  // An `Answer` has the tag of its `challenge`. `redeem` throws for one that would be refused, and
  // `attempt` decides one, in a transaction of its own.
  template <class Challenge, class Answer, class Redeem, class Attempt>
  Verdicts decide_each(const All<Answer>& answers, const AwaitedChallenge& awaited, Redeem redeem,
                       Attempt attempt) {
    if (awaited.challenge) {
      const auto challenge = awaited.challenge.open<Challenge>(*this);
      for (const Verified<Answer>& answer : answers) {
        if (answer->challenge != challenge->tag) {
          throw refusal("{}: answers another challenge than {}", answer.name(), challenge.name());
        }
      }
    }
    if (answers.size() > 1) {
      // A rehearsal, rolled back, so that one bad answer costs the others nothing.
      const store::Transaction rehearsal(database());
      for (const Verified<Answer>& answer : answers) {
        redeem(answer);
      }
    }
    Verdicts verdicts;
    try {
      for (const Verified<Answer>& answer : answers) {
        verdicts.each.push_back(attempt(answer));
      }
    } catch (const Error&) {
      verdicts.stopped_by = std::current_exception();
    }
    return verdicts;
  }
};

}  // namespace fetool::login
