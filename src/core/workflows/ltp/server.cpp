#include "core/base/text.hpp"
#include "core/random/system.hpp"
#include "core/workflows/ltp/parties.hpp"
#include "core/workflows/parties/login_server.hpp"

namespace fetool::ltp {
namespace {

constexpr store::BulkFiles::Shelf reference_shelf{"references", "reference",
                                                  "SELECT file FROM reference_files"};

// The one chunk of a reference's file, in place.
bigint::LimbView limbs_of(const HeldChunks& chunks, const Settings& settings) {
  return chunks.numbers<bigint::Limb>(0, settings.packing.reference_limbs());
}

}  // namespace

Server::Server(Call& call) : Member(call, "server") {}

void Server::create_tables(std::string_view role, const store::Database& database) {
  create_login_tables(role, database);
  if (role == "server") {
    store::AnsweredQueries::create_tables(database);
    database.run(
        "CREATE TABLE reference_files (id TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE,"
        " file INTEGER NOT NULL)");
  }
}

store::AnsweredQueries Server::queries() {
  return {database(), settings().policy, settings().hourly_limit};
}

store::BulkFiles Server::files(store::Access access) {
  return {database(), setup(), reference_shelf, access};
}

FileReader Server::open_reference(const store::BulkFiles& files, const std::string& id) {
  // The record names the file too. It is authenticated, so no two people's files can be swapped.
  const store::Person person = people_of(*this).find(id);
  return files.open(ByteReader(person.record, database().path()).number<std::int64_t>());
}

std::size_t Server::enrol(const std::function<std::optional<Enrolment>()>& next, bool replace) {
  std::optional<Enrolment> person = next();  // Before the lock, as it can take seconds.
  store::BulkFiles shelf = files(store::Access::change);
  std::size_t count = 0;
  for (; person; ++count) {
    const std::int64_t file =
        shelf.write([&](FileWriter& out) { out.chunk(bytes_of(person->reference)); });
    people_of(*this).add(
        {person->id, person->tag, ByteWriter().number(file).raw(person->grant).take()}, replace);
    database().run("INSERT INTO reference_files VALUES (?, ?)", person->id, file);
    person.reset();
    person = next();
  }
  shelf.commit();
  return count;
}

Challenge Server::challenge(const std::string& id) {
  store::Transaction transaction(database());
  const store::Person person = people_of(*this).find(id);
  ByteReader record(person.record, database().path());
  record.number<std::int64_t>();
  Challenge challenge{queries().issue_challenge(id), ByteWriter().raw(record.rest()).take()};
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
  const store::BulkFiles shelf = files(store::Access::read);
  store::Transaction transaction(database());
  peer(device);  // Still not revoked, now that nothing can change.
  FileReader file = open_reference(shelf, queries().admit(query.challenge, query.tag, device));
  const HeldChunks chunks = file.hold_chunks();
  const bigint::LimbView reference = limbs_of(chunks, settings());
  transaction.commit();
  return {query.tag,
          paillier_face::evaluate(public_key(), reference, query.positions, random::fresh_seed())};
}

void Server::remove(Call& call) {
  remove_people(call, *this);
  files(store::Access::change).commit();
}

void Server::check(Call& call) {
  const store::BulkFiles shelf = files(store::Access::read);
  check_people(call, *this, [&](const store::Person& person) {
    at_place("the reference of " + in_quotes(person.id), [&] {
      FileReader file = open_reference(shelf, person.id);
      limbs_of(file.hold_chunks(), settings());
    });
  });
}

}  // namespace fetool::ltp
