#pragma once

#include "core/protocol/samples.hpp"
#include "core/protocols/iris/messages.hpp"

namespace fetool::iris {

// The capture device. It sees the live code, and the person's token while that is in use.
class Client : public Party {
 public:
  using Party::Party;

  Enrolment enrol(const Newcomers& people, login::NewTokens& tokens, const Admission& admission);
  Probe answer(const Verified<Challenge>& challenge, const Probes& live,
               const login::TokenSource& tokens);
  // The same with a key server.
  Probe answer_attempt(const Verified<Attempt>& attempt, const Probes& live,
                       const login::TokenSource& tokens);

 private:
  Probe make_probe(const Challenge& challenge, std::span<const rlwe::PublicKey> attempt_keys,
                   const Probes& live, const login::TokenSource& tokens);
};

// Makes fresh keys for each attempt and sample, as the paper has it.
class KeyServer : public Party {
 public:
  using Party::Party;

  Attempt make_keys(const Verified<Challenge>& challenge);
};

}  // namespace fetool::iris
