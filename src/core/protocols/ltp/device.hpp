#pragma once

#include "core/protocol/freshness.hpp"
#include "core/protocols/ltp/messages.hpp"
#include "core/schemes/paillier_face/shuffle.hpp"

namespace fetool::ltp {

// The features of the live images of one login, as a step asks its caller for them.
struct Face {
  std::vector<Probe> pictures;
};

// People to enrol, and the images of each, which make one reference.
struct NewFaces {
  std::vector<std::vector<Probe>> faces;
  std::vector<std::string> ids;
};

// All devices share the decryption key, and the seed of the identity that opens grants.
Identity identity_of_devices(const Seed& seed);

// Encrypts people's references. It has no decryption key.
class Enroller : public Party {
 public:
  Enroller(Site& site, FileReader& key);

  Enrolment enrol(const NewFaces& people, const Admission& admission);

 private:
  Pieces<Person> encrypt_each(const NewFaces& people) const;

  Keys keys_;
  PublicIdentity devices_;
};

// Sees the live image, and is the one party that learns the score.
class Device : public Party {
 public:
  Device(Site& site, FileReader& key);

  Query ask(const Verified<Challenge>& challenge, const Face& face, const RequiredClaim& claim);
  Verdicts decide(const All<Response>& responses, const RequiredClaim& claim,
                  const Awaited& awaited);
  // Of the last decision.
  Reports report();

 private:
  paillier_face::ShuffleKey open_grant(const Grant& grant, const std::string& id);
  double score_of(const Verified<Response>& response) const;
  store::SentQueries sent_queries();
  void use_up(const All<Response>& responses, const std::string& id, const Awaited& awaited);

  Keys keys_;
  paillier_face::KeyPair key_pair_;
  Seed shared_seed_;
  std::vector<store::Report> decided_;
};

}  // namespace fetool::ltp
