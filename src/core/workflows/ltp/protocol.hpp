#pragma once

#include "core/schemes/paillier_face/scheme.hpp"
#include "core/schemes/paillier_face/shuffle.hpp"
#include "core/store/queries.hpp"

// What the parties of a face login hand each other.
namespace fetool::ltp {

// A person's id and shuffle key, sealed to the devices and signed by the enroller. The server keeps
// it and hands it out with each challenge, but can neither read it nor put a key of its own there.
using Grant = SecretBytes;

struct Enrolment {
  std::string id;
  store::Tag tag{};
  Grant grant;
  bigint::Limbs reference;  // Shuffled and encrypted.
};

struct Challenge {
  store::Tag tag{};
  Grant grant;
};

struct Query {
  store::Tag challenge{};
  store::Tag tag{};
  Probe positions;  // Shuffled.
  std::vector<store::Report> reports;
};

struct Response {
  store::Tag query{};
  bigint::Limbs score;  // Encrypted.
};

}  // namespace fetool::ltp
