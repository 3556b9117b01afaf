#pragma once

#include "core/protocols/iris/messages.hpp"

namespace fetool::iris {

// A capture, as a step asks its caller for it.
struct Eye {
  Template bits;
  std::string encoder;  // What made it; empty if its file did not say.
  std::string place;    // For errors.
};

// People to enrol.
struct NewEyes {
  std::vector<Eye> eyes;
  std::vector<std::string> ids;
};

// The capture device. It sees the live code, and the person's token while that is in use.
class Client : public Party {
 public:
  using Party::Party;

  Enrolment enrol(const NewEyes& people, login::NewTokens& tokens, Replace replace);
  Probe answer(const Verified<Challenge>& challenge, const Eye& eye,
               const login::TokenSource& tokens);
  // The same with a key server.
  Probe answer_attempt(const Verified<Attempt>& attempt, const Eye& eye,
                       const login::TokenSource& tokens);

 private:
  Probe make_probe(const Challenge& challenge, const rlwe::PublicKey* attempt_key, const Eye& eye,
                   const login::TokenSource& tokens);
};

// Makes fresh keys for each attempt, as the paper has it.
class KeyServer : public Party {
 public:
  using Party::Party;

  Attempt make_keys(const Verified<Challenge>& challenge);
};

}  // namespace fetool::iris
