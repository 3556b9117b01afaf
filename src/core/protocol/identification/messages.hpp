#pragma once

#include "core/protocol/arguments.hpp"
#include "core/protocol/freshness.hpp"

// What the messages of all 1:N protocols have in common.
namespace fetool::identification {

// A line for each id, to the end of the chunk.
void id_lines(Chunk& chunk, std::vector<std::string>& ids);

// A `Batch` is some templates that go in one block. It has fields(Wire&).
template <class Batch>
struct Enrolment {
  static constexpr MessageKind kind{
      "enrolment", {Batch::sender}, "anyone; it is encrypted under the gallery's key"};

  std::string key;
  std::string name;  // It is good only once.
  Lazy<Batch> batches;
  std::vector<std::string> ids;

  void fields(Wire& wire) {
    wire.detail("key", key);
    wire.detail("enrolment", name);
    wire.each(batches, [](Wire& part, Batch& batch) { batch.fields(part); }, 1);
    wire.sealed(server_role, [&](Chunk& chunk) { id_lines(chunk, ids); });
  }
};

// A `Query` is one encrypted embedding. It has fields(Wire&), and says how many chunks(Wire&) those
// are. The protocol's `enroller` sends one to look for a person that it is about to enrol.
template <class Query>
struct Probe {
  static constexpr MessageKind kind{"probe", {"gate", Query::enroller}, Query::holder};

  std::string key;
  std::string id;  // Empty, to search for the person.
  std::int64_t count = 0;
  Lazy<Query> queries;
  Later<store::Stamp> stamp;

  void fields(Wire& wire) {
    wire.detail("key", key);
    wire.sealed(server_role, [&](Chunk& chunk) { chunk.rest(id); });
    const std::size_t chunks = wire.chunks_left() - 1;
    wire.each(queries, [](Wire& part, Query& query) { query.fields(part); }, 1);
    stamp_field(wire, stamp);
    if (wire.reading()) {
      count = static_cast<std::int64_t>(chunks / Query::chunks(wire));
      wire.require(count > 0 && chunks % Query::chunks(wire) == 0, "it does not hold whole probes");
    }
  }
};

// For the party that decides: bad input if it claims an id, and the answer `name` is not of a
// comparison with that person alone.
void require_claimed_alone(const Claim& claim, const std::vector<std::string>& searched,
                           const std::string& name);

}  // namespace fetool::identification
