#include "core/protocol/login/server.hpp"

#include <set>

#include "core/base/progress.hpp"
#include "core/base/remedy.hpp"
#include "core/protocol/logging.hpp"
#include "core/protocol/permissions.hpp"
#include "core/protocol/site.hpp"
#include "core/protocol/tuning.hpp"
#include "core/store/id_rules.hpp"

namespace fetool::login {

store::LoginPolicy policy_from_json(const Json& params) {
  return {
      integer_field(params, "max_attempts", 0, store::Logins::most_failures),
      std::chrono::seconds(integer_field(params, "challenge_seconds", 1, most_challenge_seconds))};
}

std::int64_t hourly_limit_of(const Json& params) {
  return integer_field(params, "max_queries", 0, highest_hourly_limit);
}

void id_field(Chunk& chunk, std::string& id) {
  chunk.either([&](ByteWriter& out) { out.text(id); },
               [&](ByteReader& in) {
                 id = in.text();
                 at_place(in.name(), [&] { store::check_id(id); });
               });
}

Digest NewSample::digest() const {
  return digest_of({label("fetool further sample"), bytes_of(id), enrolment, tag, record});
}

void NewSample::further_fields(Chunk& chunk) {
  if (chunk.reading() ? chunk.has_more() : tag != enrolment) {
    chunk.array(tag).array(by_token);
  } else {
    tag = enrolment;
  }
}

IdList Server::list() {
  return {people().ids()};
}

void Server::unlock(const Ids& ids) {
  store::Transaction transaction(database());
  const store::Logins logins(database(), policy());
  for (const std::string& id : ids.ids) {
    logins.unlock(people().find(id).id);
  }
  store::Log(database()).add_people({"unlock"}, ids.ids);
  transaction.commit();
}

Forgotten Server::remove(const Ids& ids) {
  Forgotten removed;
  store::Transaction transaction(database());
  for (const std::string& id : ids.ids) {
    removed.people.push_back({id, people().remove(id)});
  }
  log_removal(*this, ids.ids);
  transaction.commit();
  return removed;
}

void Server::expect(const std::vector<std::string>& ids, const Admission& admission) {
  for (const std::string& id : ids) {
    if (admission.mode == store::Enrolling::fresh) {
      people().require_new(id);
    } else if (admission.mode == store::Enrolling::add) {
      people().find(id);
    }
  }
  people().check_ids(ids);
}

bool Server::is_persons_own(const NewSample& sample) {
  const store::Person person = people().find(sample.id);
  const auto key = token_key(person);
  return person.enrolment == sample.enrolment &&
         (!key || is_signed_by(*key, sample.digest(), sample.by_token));
}

void Server::add(const std::string& device, std::span<const NewSample> added,
                 const Admission& admission) {
  require_may_enrol(*this, device);
  std::vector<std::string> ids;
  for (const NewSample& sample : added) {
    ids.push_back(sample.id);
  }
  people().check_ids(ids);
  const bool is_adding = admission.mode == store::Enrolling::add;
  Forgotten replaced;
  std::set<store::Tag> begun;
  for (const NewSample& sample : added) {
    const auto& [id, enrolment, tag, record, by_token] = sample;
    if (tag == enrolment && !is_adding) {
      if (const auto old = people().add({id, enrolment, {{tag, record}}},
                                        admission.mode == store::Enrolling::replace)) {
        replaced.people.push_back({id, *old});
      }
      begun.insert(enrolment);
    } else if (!is_adding && !begun.contains(enrolment)) {
      throw bad_input("this is one more sample of {}, and no new enrolment", in_quotes(id))
          .with_remedy(Remedy::add_at_both_ends);
    } else if (!is_persons_own(sample)) {
      throw bad_input("this sample was not made with the token of {}", in_quotes(id))
          .with_remedy(Remedy::add_at_both_ends);
    } else {
      people().add_sample(id, {tag, record});
    }
  }
  log_enrolment(store::Log(database()), device, ids, admission.mode);
  site().run().report(std::move(replaced));
}

store::Tag Server::issue_challenge(const std::string& id) {
  return store::Logins(database(), policy()).issue_challenge(id);
}

std::pair<store::Person, store::Tag> Server::open_challenge(const std::string& id) {
  store::Transaction transaction(database());
  store::Person person = people().find(id);
  const store::Tag tag = issue_challenge(id);
  transaction.commit();
  return {std::move(person), tag};
}

Checked Server::check_each(const std::function<void(const store::Person&)>& check_record) {
  database().check_integrity();
  const std::vector<std::string> ids = people().ids();
  Progress progress("checking", ids.size());
  for (const std::string& id : ids) {
    // Locked for one record at a time, so that logins go on.
    store::Transaction unchanging(database());
    if (people().enrolment_of(id)) {
      const store::Person person = people().find(id);
      unchanging.roll_back();
      check_record(person);
    }
    progress.advance();
  }
  return {std::ssize(ids)};
}

std::vector<Exchange> with_gallery_commands(std::vector<Exchange> exchanges, Step check) {
  add_tuning_exchanges(exchanges, {server_role});
  // With the whole folder, these two also see to the tokens that it keeps.
  exchanges.push_back({"gallery remove", {step({server_role}, "gallery remove", &Server::remove)}});
  exchanges.push_back({"gallery check", {std::move(check)}});
  exchanges.push_back({{},
                       {step({server_role}, "gallery list", &Server::list),
                        step({server_role}, "gallery unlock", &Server::unlock)}});
  return exchanges;
}

}  // namespace fetool::login
