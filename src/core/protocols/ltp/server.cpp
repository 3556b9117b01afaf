#include "core/protocols/ltp/server.hpp"

#include <algorithm>

#include <sodium.h>

#include "core/base/text.hpp"
#include "core/protocol/logging.hpp"
#include "core/protocol/permissions.hpp"
#include "core/random/system.hpp"
#include "core/schemes/paillier_face/shuffle.hpp"

namespace fetool::ltp {
namespace {

using store::Access;

// What the gallery keeps of a person, encrypted and bound to their id. A file's checksums stop no
// forger, so the record also holds a one-time key for the reference and its Poly1305 tag.
struct Record {
  std::int64_t file = 0;
  Seed key;
  std::array<std::uint8_t, crypto_onetimeauth_BYTES> tag{};
  Grant grant;

  static Record of(const store::Person::Sample& sample, const store::Database& database) {
    ByteReader in(sample.record, database.path());
    Record record;
    record.fields(Chunk(in));
    return record;
  }
  void fields(Chunk chunk) { chunk.number(file).array(key).array(tag).rest(grant); }
};

}  // namespace

store::AnsweredQueries Server::queries() {
  return {database(), policy(), settings_from_json(params()).hourly_limit, store::now(database())};
}

bigint::Limbs Server::read_reference(const store::BulkFiles& files,
                                     const store::Person::Sample& sample) {
  const Record record = Record::of(sample, database());
  FileReader file = files.open(record.file);
  // A copy, as a mapped file could be rewritten after the check.
  const HeldChunks chunks = file.hold_chunks();
  const auto mapped = chunks.numbers<bigint::Limb>(0, keys_.settings.packing.reference_limbs());
  bigint::Limbs reference(mapped.size());
  std::ranges::copy(mapped, reference.begin());
  const ByteView bytes = bytes_of(reference);
  if (crypto_onetimeauth_verify(record.tag.data(), bytes.data(), bytes.size(), record.key.data()) !=
      0) {
    file.damaged("it is not the reference that was enrolled");
  }
  return reference;
}

Enrolled Server::enrol(const All<Enrolment>& enrolments, const Admission& admission) {
  Enrolled enrolled{0, "reference"};
  std::optional<store::ReferenceFiles> files;
  for (const Verified<Enrolment>& enrolment : enrolments) {
    for (const Person& person : enrolment->people()) {
      if (!files) {  // Only now, as making a reference can take seconds.
        files.emplace(database(), setup(), Access::change);
      }
      const ByteView bytes = bytes_of(person.reference);
      Record record{files->write([&](FileWriter& out) { out.chunk(bytes); }),
                    random::fresh_seed(),
                    {},
                    person.grant};
      crypto_onetimeauth(record.tag.data(), bytes.data(), bytes.size(), record.key.data());
      ByteWriter stored;
      record.fields(Chunk(stored));
      // There is no token, so any reference can be one more of a person's.
      const store::Tag first = admission.mode == store::Enrolling::add
                                   ? people().find(person.id).enrolment
                                   : person.enrolment;
      add(enrolment.sender().name, {{{person.id, first, person.enrolment, stored.take()}}},
          admission);
      files->assign(person.id, record.file);
      ++enrolled.count;
    }
  }
  if (files) {
    files->commit();
  }
  return enrolled;
}

store::Tag Server::issue_challenge(const std::string& id) {
  return queries().issue_challenge(id);
}

Challenge Server::challenge(const RequiredClaim& claim) {
  const auto [person, tag] = open_challenge(claim.id);
  Challenge made{tag};
  for (const store::Person::Sample& sample : person.samples) {
    made.grants.push_back(Record::of(sample, database()).grant);
  }
  return made;
}

void Server::settle(std::span<const store::Report> reports, const std::string& device) {
  if (reports.empty()) {
    return;
  }
  store::Transaction transaction(database());
  const store::Log log(database());
  for (const store::Report& report : reports) {
    if (const auto id = queries().settle(report, device)) {
      log_decisions(log, device, {{{report.matched ? Verdict::match : Verdict::no_match}}}, *id);
    }
  }
  transaction.commit();
}

void Server::hear(const Verified<Reports>& reports) {
  settle(reports->reports, reports.sender().name);
}

Response Server::evaluate(const Verified<Query>& query) {
  const std::string& device = query.sender().name;
  return at_place(query.name(), [&]() -> Response {
    std::ranges::for_each(query->positions, paillier_face::check_positions);
    settle(query->reports, device);  // They stand even if this query is refused.
    const store::ReferenceFiles files(database(), setup(), Access::read);
    store::Transaction transaction(database());
    peer(device);  // Still not revoked, now that nothing can change.
    const store::Person person =
        people().find(queries().admit(query->challenge, query->tag, device));
    const std::size_t pictures = query->positions.size() / person.samples.size();
    if (pictures * person.samples.size() != query->positions.size() || pictures > most_pictures) {
      throw bad_input("does not answer for each reference of {}", in_quotes(person.id));
    }
    const auto count = static_cast<std::int64_t>(pictures);
    queries().count_pictures(person.id, count - 1);
    const store::Log log(database());
    ProbeCount{device, count}.spend(*this, log.time());
    log.add({"probe", device, "claim", count, person.id});
    std::vector<bigint::Limbs> references;
    references.reserve(person.samples.size());
    for (const store::Person::Sample& sample : person.samples) {
      references.push_back(read_reference(files, sample));
    }
    Response response{
        device, query->tag, {}, count > 1 ? std::optional(count) : std::nullopt, tuning()};
    transaction.commit();
    for (const Probe& positions : query->positions) {
      response.scores.push_back(
          paillier_face::evaluate(keys_.public_key, references[response.scores.size() / pictures],
                                  positions, random::fresh_seed()));
    }
    return response;
  });
}

login::Forgotten Server::remove(const Ids& ids) {
  login::Forgotten removed = login::Server::remove(ids);
  store::ReferenceFiles(database(), setup(), Access::change).commit();
  return removed;
}

Checked Server::check() {
  const store::ReferenceFiles files(database(), setup(), Access::read);
  return check_each([&](const store::Person& person) {
    for (const store::Person::Sample& sample : person.samples) {
      at_place("the reference of " + in_quotes(person.id), [&] { read_reference(files, sample); });
    }
  });
}

}  // namespace fetool::ltp
