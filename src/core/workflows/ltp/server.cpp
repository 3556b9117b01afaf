#include <algorithm>

#include <sodium.h>

#include "core/base/text.hpp"
#include "core/random/system.hpp"
#include "core/workflows/ltp/parties.hpp"
#include "core/workflows/parties/login_server.hpp"

namespace fetool::ltp {
namespace {

// What the gallery keeps of a person, encrypted and bound to their id. A file's checksums stop no
// forger, so the record also holds a one-time key for the reference and its Poly1305 tag.
struct Record {
  std::int64_t file = 0;
  Seed key;
  std::array<std::uint8_t, crypto_onetimeauth_BYTES> tag{};
  Grant grant;

  SecretBytes to_bytes() const {
    return ByteWriter().number(file).raw(key).raw(tag).raw(grant).take();
  }

  static Record read(ByteReader in) {
    Record record{in.number<std::int64_t>()};
    in.fill(record.key);
    in.fill(record.tag);
    record.grant = ByteWriter().raw(in.rest()).take();
    return record;
  }
};

}  // namespace

Server::Server(Call& call) : Member(call, "server") {}

store::AnsweredQueries Server::queries() {
  return {database(), settings().policy, settings().hourly_limit, store::now(database())};
}

store::ReferenceFiles Server::files(store::Access access) {
  return {database(), setup(), access};
}

bigint::Limbs Server::read_reference(const store::BulkFiles& files, const store::Person& person) {
  const Record record = Record::read({person.record, database().path()});
  FileReader file = files.open(record.file);
  // A copy, as a mapped file could be rewritten after the check.
  const HeldChunks chunks = file.hold_chunks();
  const auto mapped = chunks.numbers<bigint::Limb>(0, settings().packing.reference_limbs());
  bigint::Limbs reference(mapped.size());
  std::ranges::copy(mapped, reference.begin());
  const ByteView bytes = bytes_of(reference);
  if (crypto_onetimeauth_verify(record.tag.data(), bytes.data(), bytes.size(), record.key.data()) !=
      0) {
    file.damaged("it is not the reference that was enrolled");
  }
  return reference;
}

std::size_t Server::enrol(const std::function<std::optional<Enrolment>()>& next, bool replace) {
  std::optional<Enrolment> person = next();  // Before the lock, as it can take seconds.
  store::ReferenceFiles shelf = files(store::Access::change);
  std::size_t count = 0;
  for (; person; ++count) {
    people_of(*this).check_ids({&person->id, 1});
    const ByteView bytes = bytes_of(person->reference);
    Record record{shelf.write([&](FileWriter& out) { out.chunk(bytes); }),
                  random::fresh_seed(),
                  {},
                  person->grant};
    crypto_onetimeauth(record.tag.data(), bytes.data(), bytes.size(), record.key.data());
    people_of(*this).add({person->id, person->tag, record.to_bytes()}, replace);
    shelf.assign(person->id, record.file);
    person.reset();
    person = next();
  }
  shelf.commit();
  return count;
}

Challenge Server::challenge(const std::string& id) {
  store::Transaction transaction(database());
  const store::Person person = people_of(*this).find(id);
  Challenge challenge{queries().issue_challenge(id),
                      Record::read({person.record, database().path()}).grant};
  transaction.commit();
  return challenge;
}

void Server::settle(std::span<const store::Report> reports, const std::string& device) {
  store::Transaction transaction(database());
  for (const store::Report& report : reports) {
    queries().settle(report, device);
  }
  transaction.commit();
}

Response Server::evaluate(const Query& query, const std::string& device) {
  paillier_face::check_positions(query.positions);
  settle(query.reports, device);  // They stand even if this query is refused.
  const store::ReferenceFiles shelf = files(store::Access::read);
  store::Transaction transaction(database());
  peer(device);  // Still not revoked, now that nothing can change.
  const std::string id = queries().admit(query.challenge, query.tag, device);
  const bigint::Limbs reference = read_reference(shelf, people_of(*this).find(id));
  transaction.commit();
  return {query.tag,
          paillier_face::evaluate(public_key(), reference, query.positions, random::fresh_seed())};
}

void Server::remove(Call& call) {
  remove_people(call, *this);
  files(store::Access::change).commit();
}

void Server::check(Call& call) {
  const store::ReferenceFiles shelf = files(store::Access::read);
  check_people(call, *this, [&](const store::Person& person) {
    at_place("the reference of " + in_quotes(person.id), [&] { read_reference(shelf, person); });
  });
}

}  // namespace fetool::ltp
