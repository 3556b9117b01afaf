#pragma once

#include <any>
#include <typeindex>

#include "core/protocol/parcel.hpp"
#include "core/protocol/routes/connection.hpp"
#include "core/protocol/wire.hpp"
#include "core/store/people.hpp"

// What travels over a route, around a protocol's own messages. The caller says Hello, and then
// gives any number of Orders; each gets one Reply. docs/formats/routes.md has the bytes.
namespace fetool::routes {

struct Hello {
  static constexpr MessageKind kind{"hello", {any_role}};

  std::string nonce;

  void fields(Wire& wire) { wire.detail("nonce", nonce); }
};

// The protocol's messages that follow an order or a reply, which so vouches for them.
struct Enclosures {
  std::vector<std::shared_ptr<Parcel>> parcels;
  struct Entry {
    std::uint64_t size = 0;
    std::uint64_t chunks = 0;
    Digest fingerprint{};
  };
  std::vector<Entry> entries;

  void add(const Envelope& message);
  std::uint64_t size() const;
  void fields(Wire& wire);

  void send(Connection& connection) const;
  // `sender` names them in errors.
  std::vector<Envelope> receive(Connection& connection, const std::string& sender) const;
};

// Asks for some steps of an exchange to be run.
struct Order {
  static constexpr MessageKind kind{"order", {any_role}};

  std::string reader;
  // The last reply's. So an order is good once, and on one connection.
  std::string invitation;
  std::int64_t exchange = 0;
  std::int64_t first_step = 0;
  std::int64_t end_step = 0;
  std::int64_t milliseconds = 0;  // That the caller will wait.
  // Who began the exchange, and the tag that its result must carry: that of its probe, if it has
  // one.
  std::string starter;
  store::Tag tag{};
  SecretBytes arguments;
  Enclosures enclosures;

  void fields(Wire& wire);
};

struct Reply {
  static constexpr MessageKind kind{"reply", {any_role}};

  std::string ticket;                    // See ticket_for().
  std::optional<PublicIdentity> reader;  // A stranger has none, and is told in the clear.
  std::string invitation;
  std::string key;  // The name of the gallery's key, where there is one.
  std::optional<Error> refusal;
  Enclosures enclosures;

  void fields(Wire& wire);
};

// What an exchange came to, from the party that found it to the one that began it. Those between
// can neither read nor change it.
struct Result {
  static constexpr MessageKind kind{"result", {any_role}};
  // Whether a step's result of this type is for the party that began the exchange.
  static bool travels(std::type_index type);

  std::string reader;
  store::Tag tag{};
  std::any value;

  void fields(Wire& wire);
};

// Ties a reply to the very bytes that it answers, and through the last invitation to its
// connection. So not even a refusal can be fetched from elsewhere.
std::string ticket_for(const std::string& invitation, ByteView request);

// Each of the three goes after its size. One that is longer than `most` bytes is not read.
void send_framed(Connection& connection, ByteView message);
SecretBytes receive_framed(Connection& connection, std::size_t most);

constexpr std::size_t most_framed_bytes = std::size_t{64} << 10;

// How long the two sides wait for a greeting, and for an order by default.
constexpr std::chrono::seconds greeting_time{10};
constexpr std::chrono::seconds usual_patience{30};

}  // namespace fetool::routes
