#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/store/database.hpp"

namespace fetool::store {

// A random name for an enrolment or a challenge. It says nothing of the person.
using Tag = std::array<std::uint8_t, 16>;
Tag fresh_tag();

struct Person {
  struct Sample {
    Tag tag{};           // The first sample's is the enrolment.
    SecretBytes record;  // The protocol's own.
  };

  std::string id;
  Tag enrolment{};
  std::vector<Sample> samples;
};

// The gallery of a 1:1 protocol. A person's records are encrypted under the party's storage key,
// and bound to their id. The caller holds a Transaction around any change.
class People {
 public:
  People(const Database& database, const Seed& storage_key)
      : database_(database), key_(storage_key) {}

  // Nothing if the id is not enrolled.
  std::optional<Tag> enrolment_of(const std::string& id) const;
  // Bad input if the id is not enrolled, or its record is damaged.
  Person find(const std::string& id) const;
  // In the order of enrolment.
  std::vector<std::string> ids() const;

  // For the ids of one enrolment, before it is added. Bad input if one that is not enrolled yet is
  // unfit, or looks like another.
  void check_ids(std::span<const std::string> ids) const;
  // Bad input if the id is enrolled.
  void require_new(const std::string& id) const;
  // Returns the enrolment that it replaces. An enrolment that has been here before is refused by
  // policy, or an old message would bring back someone who was removed.
  std::optional<Tag> add(const Person& person, bool replace) const;
  // One more for a person who is there, under the same rule. It withdraws their open challenges.
  void add_sample(const std::string& id, const Person::Sample& sample) const;
  // Erases the records, the attempts and the open challenges. Bad input if the id is not enrolled.
  Tag remove(const std::string& id) const;

 private:
  void use_up(const std::string& id, const Tag& tag) const;
  Bytes encrypted(const Person& person) const;

  const Database& database_;
  Seed key_;
};

}  // namespace fetool::store
