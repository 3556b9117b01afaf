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

// One record is stored as it is. Several each follow their tag and size.
SecretBytes associated_data(const Person& person) {
  ByteWriter out;
  out.text(person.id).raw(person.enrolment);
  if (person.samples.size() > 1) {
    out.number(static_cast<std::uint8_t>(person.samples.size()));
  }
  return out.take();
}

}  // namespace

Tag fresh_tag() {
  Tag tag{};
  random::system_bytes(tag);
  return tag;
}

std::optional<Tag> People::enrolment_of(const std::string& id) const {
  Query row = database_.query("SELECT enrolment FROM people WHERE id = ?", id);
  if (!row.next() || rowids_of(database_, "people", id).empty()) {
    return std::nullopt;
  }
  Tag enrolment{};
  ByteReader(row.bytes(0), database_.path()).fill(enrolment);
  return enrolment;
}

Person People::find(const std::string& id) const {
  Query row = database_.query("SELECT enrolment, record, samples FROM people WHERE id = ?", id);
  if (!row.next()) {
    throw not_enrolled(id);
  }
  Person person{id};
  ByteReader(row.bytes(0), database_.path()).fill(person.enrolment);
  person.samples.resize(row.count(2, most_samples));
  auto record = decrypt_stored(row.bytes(1), associated_data(person), key_);
  if (!record || person.samples.empty()) {
    throw bad_input("{}: the record of {} is damaged, or is another party's", database_.path(),
                    in_quotes(id));
  }
  if (person.samples.size() == 1) {
    person.samples[0] = {person.enrolment, std::move(*record)};
    return person;
  }
  ByteReader in(*record, database_.path());
  for (Person::Sample& sample : person.samples) {
    in.fill(sample.tag);
    sample.record = ByteWriter().raw(in.sized()).take();
  }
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

void People::use_up(const std::string& id, const Tag& tag) const {
  if (has_row(database_, "enrolments_seen", "enrolment = ?1", tag)) {
    throw refusal("this enrolment of {} has been used before", in_quotes(id))
        .with_hint("enrol them again from the capture device");
  }
  database_.run("INSERT INTO enrolments_seen VALUES (?)", tag);
}

Bytes People::encrypted(const Person& person) const {
  if (person.samples.size() > most_samples) {
    throw too_many_samples(person.id);
  }
  ByteWriter all;
  for (const Person::Sample& sample : person.samples) {
    if (person.samples.size() > 1) {
      all.raw(sample.tag).sized(sample.record);
    } else {
      all.raw(sample.record);
    }
  }
  return encrypt_stored(all.view(), associated_data(person), key_);
}

std::optional<Tag> People::add(const Person& person, bool replace) const {
  if (!replace) {
    require_new(person.id);
  }
  for (const Person::Sample& sample : person.samples) {
    use_up(person.id, sample.tag);
  }
  const auto replaced = enrolment_of(person.id);
  if (replaced) {
    remove(person.id);
  }
  database_.run("INSERT INTO people VALUES (?, ?, ?, ?)", person.id, person.enrolment,
                encrypted(person), std::int64_t{std::ssize(person.samples)});
  return replaced;
}

void People::add_sample(const std::string& id, const Person::Sample& sample) const {
  Person person = find(id);
  use_up(id, sample.tag);
  person.samples.push_back(sample);
  database_.run("UPDATE people SET record = ?, samples = ? WHERE id = ?", encrypted(person),
                std::int64_t{std::ssize(person.samples)}, id);
  database_.run("DELETE FROM challenges WHERE id = ?", id);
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
