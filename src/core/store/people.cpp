#include "core/store/people.hpp"

#include <algorithm>

#include "core/base/bytes.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/format/stored_secret.hpp"
#include "core/random/system.hpp"
#include "core/store/copies.hpp"
#include "core/store/id_errors.hpp"
#include "core/store/new_ids.hpp"

namespace fetool::store {
namespace {

SecretBytes associated_data(const Person& person) {
  return ByteWriter().text(person.id).raw(person.enrolment).take();
}

}  // namespace

Tag fresh_tag() {
  Tag tag{};
  random::system_bytes(tag);
  return tag;
}

std::optional<Tag> People::enrolment_of(const std::string& id) const {
  Query row = database_.query("SELECT enrolment FROM people WHERE id = ?", id);
  if (!row.next() || !rowid_of(database_, "people", id)) {
    return std::nullopt;
  }
  Tag enrolment{};
  ByteReader(row.bytes(0), database_.path()).fill(enrolment);
  return enrolment;
}

Person People::find(const std::string& id) const {
  Query row = database_.query("SELECT enrolment, record FROM people WHERE id = ?", id);
  if (!row.next()) {
    throw not_enrolled(id);
  }
  Person person{id};
  ByteReader(row.bytes(0), database_.path()).fill(person.enrolment);
  auto record = decrypt_stored(row.bytes(1), associated_data(person), key_);
  if (!record) {
    throw bad_input("{}: the record of {} is damaged, or is another party's", database_.path(),
                    in_quotes(id));
  }
  person.record = std::move(*record);
  return person;
}

std::vector<std::string> People::ids() const {
  std::vector<std::string> all;
  for_each_id(database_, "people",
              [&](std::int64_t, std::string_view id) { all.emplace_back(id); });
  return all;
}

void People::check_ids(std::span<const std::string> ids) const {
  std::vector<std::string> fresh;
  std::ranges::copy_if(ids, std::back_inserter(fresh),
                       [&](const std::string& id) { return !enrolment_of(id); });
  check_new_ids(database_, "people", fresh);
}

void People::require_new(const std::string& id) const {
  if (enrolment_of(id)) {
    throw enrolled_already(id);
  }
}

std::optional<Tag> People::add(const Person& person, bool replace) const {
  if (!replace) {
    require_new(person.id);
  }
  if (has_row(database_, "enrolments_seen", "enrolment = ?1", person.enrolment)) {
    throw refusal("this enrolment of {} has been used before", in_quotes(person.id))
        .with_hint("enrol them again from the capture device");
  }
  database_.run("INSERT INTO enrolments_seen VALUES (?)", person.enrolment);
  const auto replaced = enrolment_of(person.id);
  if (replaced) {
    remove(person.id);
  }
  database_.run("INSERT INTO people VALUES (?, ?, ?)", person.id, person.enrolment,
                encrypt_stored(person.record, associated_data(person), key_));
  return replaced;
}

Tag People::remove(const std::string& id) const {
  const auto enrolment = enrolment_of(id);
  if (!enrolment) {
    throw not_enrolled(id);
  }
  // The tables of Logins refer to this one, and their rows go with it.
  database_.run("DELETE FROM people WHERE id = ?", id);
  return *enrolment;
}

}  // namespace fetool::store
