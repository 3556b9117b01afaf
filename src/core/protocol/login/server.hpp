#pragma once

#include "core/protocol/arguments.hpp"
#include "core/protocol/protocol.hpp"
#include "core/protocol/results.hpp"
#include "core/protocol/wire.hpp"
#include "core/store/logins.hpp"

// What the 1:1 protocols share: enrolment, challenges, attempts and the gallery's commands.
namespace fetool::login {

constexpr std::int64_t most_challenge_seconds = 86'400;
constexpr std::int64_t highest_hourly_limit = 1'000'000;
constexpr std::string_view for_server = "anyone; only the server can open it";

store::LoginPolicy policy_from_json(const Json& params);
// Of one id's logins, or 0 for none.
std::int64_t hourly_limit_of(const Json& params);

// A `Person` is one template with its id, and has fields(Wire&).
template <class Person>
struct Enrolment {
  static constexpr MessageKind kind{"enrolment", {Person::sender}, for_server};

  Lazy<Person> people;

  void fields(Wire& wire) {
    wire.each(people, [](Wire& part, Person& person) { person.fields(part); });
  }
};

// The id that starts a person's enrolment.
void id_field(Chunk& chunk, std::string& id);

// One template of an enrolment. If its tag is the enrolment, it is a person's first.
struct NewSample {
  std::string id;
  store::Tag enrolment{};
  store::Tag tag{};
  SecretBytes record;
  Signature by_token{};  // Of digest(), for any sample but the first.

  Digest digest() const;
  // What follows the record in a message: nothing for a first sample.
  void further_fields(Chunk& chunk);
};

// Enrolments that have been removed or replaced, and whose tokens now open nothing.
struct Forgotten {
  std::vector<store::Person> people;
};

// The keeper of a 1:1 gallery. A protocol's server derives from it, and adds the cryptography.
class Server : public Party {
 public:
  using Party::Party;

  IdList list();
  void unlock(const Ids& ids);
  virtual Forgotten remove(const Ids& ids);

  store::People people() { return {database(), identity().storage_key()}; }
  // Beside the enroller: fails now, before its slow work, if these could not be enrolled.
  void expect(const std::vector<std::string>& ids, const Admission& admission);

 protected:
  store::LoginPolicy policy() { return policy_from_json(params()); }

  // Within a transaction. `device` must still be listed and allowed, now that nothing can change.
  void add(const std::string& device, std::span<const NewSample> added, const Admission& admission);

  // Where there are tokens: the key of this person's, which must have signed each further sample.
  virtual std::optional<VerifyingKey> token_key(const store::Person& /*person*/) { return {}; }

  // The person's record, and the tag of a fresh challenge. Refused by policy if they are locked
  // out.
  std::pair<store::Person, store::Tag> open_challenge(const std::string& id);
  virtual store::Tag issue_challenge(const std::string& id);

  // `check_record` throws if the protocol cannot use a person's record.
  Checked check_each(const std::function<void(const store::Person&)>& check_record);

 private:
  bool is_persons_own(const NewSample& sample);
};

// A protocol's own exchanges, and the commands that every 1:1 gallery has.
std::vector<Exchange> with_gallery_commands(std::vector<Exchange> exchanges, Step check);

}  // namespace fetool::login
