#include "core/store/people.hpp"

#include <algorithm>

#include <sodium.h>

#include "core/base/bytes.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/random/system.hpp"
#include "core/store/copies.hpp"
#include "core/store/id_errors.hpp"
#include "core/store/new_ids.hpp"

namespace fetool::store {
namespace {

constexpr std::size_t record_nonce_size = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES;
constexpr std::size_t record_overhead =
    record_nonce_size + crypto_aead_xchacha20poly1305_ietf_ABYTES;

SecretBytes associated_data(const Person& person) {
  return ByteWriter().text(person.id).raw(person.enrolment).take();
}

Bytes encrypt_record(const Person& person, const Seed& key) {
  const SecretBytes bound = associated_data(person);
  Bytes stored(person.record.size() + record_overhead);
  random::system_bytes(std::span(stored).first(record_nonce_size));
  crypto_aead_xchacha20poly1305_ietf_encrypt(
      &stored[record_nonce_size], nullptr, person.record.data(), person.record.size(), bound.data(),
      bound.size(), nullptr, stored.data(), key.data());
  return stored;
}

bool decrypt_record(Person& person, ByteView stored, const Seed& key) {
  if (stored.size() < record_overhead) {
    return false;
  }
  const SecretBytes bound = associated_data(person);
  person.record.resize(stored.size() - record_overhead);
  return crypto_aead_xchacha20poly1305_ietf_decrypt(person.record.data(), nullptr, nullptr,
                                                    &stored[record_nonce_size],
                                                    stored.size() - record_nonce_size, bound.data(),
                                                    bound.size(), stored.data(), key.data()) == 0;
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
  if (!decrypt_record(person, row.bytes(1), key_)) {
    throw bad_input("{}: the record of {} is damaged, or is another party's", database_.path(),
                    in_quotes(id));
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
                encrypt_record(person, key_));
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
