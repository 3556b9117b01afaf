#pragma once

#include "core/protocol/freshness.hpp"
#include "core/protocol/identification/shard.hpp"
#include "core/protocol/wire.hpp"
#include "core/protocols/trio/key_file.hpp"
#include "core/protocols/trio/settings.hpp"
#include "core/schemes/trio/tally.hpp"

// The messages of an enrolment and of a search. docs/formats/trio.md has the bytes.
namespace fetool::trio {

constexpr std::string_view for_servers = "anyone; each server can open only its own part";
constexpr std::string_view for_a_and_b = "anyone; only server-a and server-b can open it";

constexpr decltype(MessageKind::senders) any_server{server_roles[server_a], server_roles[server_b],
                                                    server_roles[server_c]};

const Settings& settings_of(const Party& party);

// Numbers, after their size in bytes.
template <class Vector>
void sized_array(Chunk& chunk, Vector& values) {
  chunk.either([&](ByteWriter& out) { out.sized(bytes_of(values)); },
               [&](ByteReader& in) {
                 ByteReader bytes(in.sized(), in.name());
                 ByteReader whole = bytes;
                 values.resize(whole.rest().size() / sizeof(values[0]));
                 bytes.fill(values);
                 bytes.expect_end();
               });
}

// The servers' keys that a device's message is sealed to.
struct Address {
  std::string key;
  SealingKeys sealing{};  // Only the sender has them.

  // A chunk for each server, which fields(server, chunk) lists.
  void boxes(Wire& wire, const std::function<void(std::size_t server, Chunk&)>& fields) const;
};

struct Enrolment {
  static constexpr MessageKind kind{"enrolment", {"enroller"}, for_servers};
  struct Batch {
    std::uint64_t rows = 0;
    Shared shares;
  };

  Address address;
  std::string name;
  std::int64_t made = 0;  // In milliseconds. It only keeps new rows at the end of the gallery.
  std::vector<std::string> ids;
  Lazy<Batch> batches;

  void fields(Wire& wire);
};

// Goes only over routes, from the hub.
struct Removal {
  static constexpr MessageKind kind{"removal", {server_roles[server_a]}, for_servers};

  std::vector<std::string> ids;

  void fields(Wire& wire);
};

struct Probe {
  static constexpr MessageKind kind{"probe", {"gate", "enroller"}, for_servers};

  Address address;
  std::int64_t count = 0;
  Seed name;       // It is sealed, so that a search's sid confirms no guess at the claimed id.
  std::string id;  // Empty, to search for the person.
  Shared bits;
  Later<store::Stamp> stamp;

  void fields(Wire& wire);
};

// At the head of all that the servers send each other about one search. Theirs must be equal.
struct Search {
  std::string device;
  std::string key;
  // Of the device's message, the roster and the tests, to tell what is amiss; and of everything.
  Digest request{};
  Digest roster{};
  Digest rule{};
  Digest sid{};
  store::Stamp stamp;
  std::uint8_t is_claim = 0;
  std::uint64_t people = 0;
  std::uint64_t id_words = 0;
  Slicing slicing;
  std::int64_t shards = 0;  // None, for a search by the servers themselves.
  std::optional<std::int64_t> shard;

  void fields(Wire& wire);
  SecretBytes bytes() const;
  // One shard's part, which is a search of its own.
  Search part(std::size_t number, std::size_t rows) const;
  // From a server's lasting ones.
  Keys keys_from(const Keys& lasting) const;

 private:
  void list(Chunk& chunk);
};

// A server's word on which of its shards may answer a search.
struct Plan {
  static constexpr MessageKind kind{"search-plan", any_server, "anyone"};

  Search search;
  std::vector<Test> tests;
  std::vector<identification::ShardEntry> shards;

  void fields(Wire& wire);
};

struct Job {
  static constexpr MessageKind kind{"job", any_server, "anyone; only its shards can open it"};

  Envelope plan;
  std::vector<PublicIdentity> readers;  // Only the sender has them.
  std::vector<Keys> keys;               // Of each shard's part. A shard has only its own.
  Seed probe_key;
  SecretBytes sealed_probes;

  void fields(Wire& wire);
};

struct Evaluation {
  static constexpr MessageKind kind{
      "evaluation",
      {server_roles[server_a], server_roles[server_b], server_roles[server_c], shard_role},
      for_a_and_b};
  struct Piece {
    Slice slice;
    Bytes ids;  // From A alone. With them, the later steps need not read the gallery.
  };
  using Reader = std::function<void(std::size_t slice, const Comparer::Three<Slice>&, ByteView ids,
                                    std::size_t worker)>;

  Search search;
  std::size_t server = 0;  // That sent it, or whose shard did.
  Envelope plan;           // From a shard.
  Words checks;
  Lazy<Piece> pieces;
  // On one machine A and B share one pass over the pieces. They sign up in A's message.
  std::vector<Reader> readers;

  void fields(Wire& wire);
};

// The first round of the AND that iris codes need.
struct Opening {
  static constexpr MessageKind kind{
      "opening", {server_roles[server_a], server_roles[server_b]}, for_a_and_b};
  struct Piece {
    Bits bits;
    Bytes passed_on;  // A's has the ids, and B's the triples, both still sealed.
  };

  Search search;
  std::size_t server = 0;
  Later<std::shared_ptr<std::vector<Piece>>> pieces;

  void fields(Wire& wire);
};

struct Answer {
  static constexpr MessageKind kind{"answer",
                                    {server_roles[server_a], server_roles[server_b]},
                                    "anyone; only the gate can open it"};
  // The guard against lookalikes needs no more, as a table names fewer than a third of these.
  static constexpr std::uint64_t most_people_told = 1024;
  struct Head {
    Digest label{};  // Stands for the sid, which would confirm guesses at the roster.
    store::Stamp stamp;
    std::uint8_t is_claim = 0;
    std::uint64_t people = 0;
    std::uint64_t id_words = 0;
  };

  std::string device;
  std::int64_t probes = 0;
  std::int64_t shards = 0;
  std::optional<std::int64_t> shard;
  Head head;
  Later<Tables> tables;

  void fields(Wire& wire);
};

constexpr auto sending_server = [](const auto& message) {
  return server_of(message.sender().role);
};

// A message from each of these servers, in their order. Any more or fewer is bad input.
template <class Body, class ServerOf>
All<Body> one_from_each(const All<Body>& given, const std::vector<std::size_t>& servers,
                        ServerOf server) {
  for (const Verified<Body>& message : given) {
    if (const auto first = std::ranges::find(given, server(message), server); &*first != &message) {
      throw bad_input("{}: is from {}, and so is {}", message.name(),
                      server_roles.at(server(message)), first->name());
    }
  }
  All<Body> ordered;
  for (const std::size_t wanted : servers) {
    const auto found = std::ranges::find(given, wanted, server);
    if (found == given.end()) {
      throw bad_input("{}: is not enough: {} is needed from {} too", given.front().name(),
                      describe_kind(Body::kind.name), server_roles.at(wanted));
    }
    ordered.push_back(*found);
  }
  return ordered;
}

}  // namespace fetool::trio
