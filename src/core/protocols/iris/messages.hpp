#pragma once

#include "core/protocol/login/server.hpp"
#include "core/protocol/login/token.hpp"
#include "core/protocols/iris/scheme.hpp"

// docs/formats/iris.md has the bytes.
namespace fetool::iris {

const Scheme& scheme_of(const Party& party);

// As the server's store holds it.
SecretBytes record_to_bytes(const Settings& settings, Record record);
Record record_from_bytes(const Settings& settings, ByteView bytes, const std::string& name);

struct Person : login::NewSample {
  static constexpr std::string_view sender = "client";

  void fields(Wire& wire);
};
using Enrolment = login::Enrolment<Person>;

struct Challenge {
  static constexpr MessageKind kind{"challenge", {server_role}, "anyone"};

  struct Enrolled {
    store::Tag tag{};
    SecretBytes padded_mask;
    SecretBytes padded_code;  // For the key server alone.
  };

  store::Tag tag{};
  std::vector<Enrolled> samples;  // The messages that follow have a part for each.

  void fields(Wire& wire);
};

// From the key server to the server, by way of the client.
struct KeyGrant {
  static constexpr MessageKind kind{"key-grant", {"keyserver"}, login::for_server};

  store::Tag challenge{};
  std::vector<SecretBuffer<std::int64_t>> function_secrets;

  void fields(Wire& wire);
};

// The key server's answer to one challenge.
struct Attempt {
  static constexpr MessageKind kind{"attempt-keys", {"keyserver"}, "anyone"};

  Envelope challenge;
  Envelope grant;
  std::vector<rlwe::PublicKey> public_keys;

  void fields(Wire& wire);
};

struct Probe {
  static constexpr MessageKind kind{"probe", {"client"}, login::for_server};

  login::TokenSignature token;
  store::Tag challenge{};
  std::vector<Counts> counts;
  Envelope grant;  // With a key server.

  void fields(Wire& wire);
};

// Each file's size, to within the length of an id and a device's name.
Json predict_sizes(const Setup& setup, const Settings& settings);

}  // namespace fetool::iris
