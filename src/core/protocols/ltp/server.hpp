#pragma once

#include "core/protocols/ltp/messages.hpp"
#include "core/store/reference_files.hpp"

namespace fetool::ltp {

// Keeps encrypted references, and adds up the positions that a query names.
class Server : public login::Server {
 public:
  Server(Site& site, FileReader& key) : login::Server(site, key), keys_(*this) {}

  // Adds all, or none. Only one reference is held at a time.
  Enrolled enrol(const All<Enrolment>& enrolments, const Admission& admission);
  Challenge challenge(const RequiredClaim& claim);
  Response evaluate(const Verified<Query>& query);
  void hear(const Verified<Reports>& reports);
  login::Forgotten remove(const Ids& ids) override;
  Checked check();

 private:
  store::Tag issue_challenge(const std::string& id) override;
  store::AnsweredQueries queries();
  void settle(std::span<const store::Report> reports, const std::string& device);
  bigint::Limbs read_reference(const store::BulkFiles& files, const store::Person::Sample& sample);

  Keys keys_;
};

}  // namespace fetool::ltp
