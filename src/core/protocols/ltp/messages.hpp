#pragma once

#include "core/protocol/login/server.hpp"
#include "core/protocols/ltp/settings.hpp"
#include "core/store/queries.hpp"

// docs/formats/ltp.md has the bytes.
namespace fetool::ltp {

// What every party has: the settings, and the public key in its key file.
struct Keys {
  explicit Keys(const Party& party);

  Settings settings;
  paillier_face::PublicKey public_key;
};

// A person's id and shuffle key, sealed to the devices and signed by the enroller. The server keeps
// it and hands it out with each challenge, but can neither read it nor put a key of its own there.
using Grant = SecretBytes;

struct Person {
  static constexpr std::string_view sender = "enroller";

  std::string id;
  store::Tag enrolment{};
  Grant grant;
  bigint::Limbs reference;  // Shuffled and encrypted. Devices could decrypt it, so it is sealed.

  void fields(Wire& wire);
};
using Enrolment = login::Enrolment<Person>;

struct Challenge {
  static constexpr MessageKind kind{"challenge", {server_role}, "anyone"};

  store::Tag tag{};
  std::vector<Grant> grants;  // One for each of the person's references.

  void fields(Wire& wire);
};

struct Query {
  static constexpr MessageKind kind{"probe", {"device"}, login::for_server};

  store::Tag challenge{};
  store::Tag tag{};
  std::vector<Probe> positions;  // For each reference, those of each picture, shuffled.
  std::vector<store::Report> reports;

  void fields(Wire& wire);
};

struct Response {
  static constexpr MessageKind kind{
      "response", {server_role}, "anyone; only its device can open it"};

  std::string device;
  store::Tag query{};
  std::vector<bigint::Limbs> scores;     // Encrypted, in the order of the query's positions.
  std::optional<std::int64_t> pictures;  // If there are several.
  std::string tuning;                    // The server's, which gives the device the threshold.

  void fields(Wire& wire);
};

// Verdicts that the server hears at once. As files, they travel with the device's next query.
struct Reports {
  static constexpr MessageKind kind{"reports", {"device"}, login::for_server};

  std::vector<store::Report> reports;

  void fields(Wire& wire);
};

// For an id of 8 bytes, and a probe that reports on no earlier one.
Json predict_sizes(const Setup& setup, const paillier_face::Packing& packing);

}  // namespace fetool::ltp
