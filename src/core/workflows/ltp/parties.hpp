#pragma once

#include <functional>

#include "core/store/reference_files.hpp"
#include "core/workflows/common/results.hpp"
#include "core/workflows/ltp/protocol.hpp"
#include "core/workflows/ltp/settings.hpp"
#include "core/workflows/parties/party.hpp"

// The three parties, on typed values. The steps for one machine and for several both use these.
namespace fetool::ltp {

void create(SetupFolder& folder);

// What every party has.
class Member : public Party {
 public:
  Member(Call& call, std::string_view role);

  const Settings& settings() const { return settings_; }
  const paillier_face::PublicKey& public_key() const { return public_key_; }

 private:
  Settings settings_;
  paillier_face::PublicKey public_key_;
};

class Enroller : public Member {
 public:
  explicit Enroller(Call& call);

  Enrolment enrol(const std::string& id, std::span<const Probe> faces) const;

 private:
  PublicIdentity devices_;
};

// All devices share the decryption key, and the key that opens grants.
class Device : public Member {
 public:
  explicit Device(Call& call);

  struct Question {
    std::string id;
    Query query;
  };
  Question ask(const Challenge& challenge, const Probe& face);
  Verdict decide(const std::string& id, const Response& response) const;

 private:
  paillier_face::KeyPair keys_;
  Seed shared_seed_;
};

class Server : public Member {
 public:
  explicit Server(Call& call);

  // Adds all that `next` gives, or none. Only one is held at a time. Returns their number.
  std::size_t enrol(const std::function<std::optional<Enrolment>()>& next, bool replace);
  Challenge challenge(const std::string& id);
  Response evaluate(const Query& query, const std::string& device);
  void settle(std::span<const store::Report> reports, const std::string& device);

  void remove(Call& call);
  void check(Call& call);

 private:
  store::AnsweredQueries queries();
  store::ReferenceFiles files(store::Access access);
  bigint::Limbs read_reference(const store::BulkFiles& files, const store::Person& person);
};

}  // namespace fetool::ltp
