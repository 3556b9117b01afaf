#pragma once

#include "core/protocol/login/server.hpp"
#include "core/protocol/login/token.hpp"
#include "core/protocols/shade/scheme.hpp"

// docs/formats/shade.md has the bytes.
namespace fetool::shade {

const Scheme& scheme_of(const Party& party);

// Names the transfers of one login. The server's first message follows from the same tag.
Digest context_of(const Party& party, const store::Tag& challenge);

// What the server keeps of a sample.
struct Record {
  VerifyingKey token_key{};
  Share share;

  static Record from_bytes(const Table& table, ByteView bytes, const std::string& name);
  SecretBytes to_bytes(const Table& table);
  void fields(Chunk& chunk, const Table& table);
};

struct Person : login::NewSample {
  static constexpr std::string_view sender = "client";

  void fields(Wire& wire);
};
using Enrolment = login::Enrolment<Person>;

struct Challenge {
  static constexpr MessageKind kind{"challenge", {server_role}, "anyone"};

  store::Tag tag{};
  store::Tag enrolment{};
  ot::Opening opening{};

  void fields(Wire& wire);
};

// What the device needs again when the response comes. It shows the live template, so it travels
// under a key that takes the token and a secret which the device forgets after this login.
struct Memo {
  ot::BaseKeys keys;
  Choices choices;

  Bytes encrypt(const Seed& key, const Digest& request);
  // Nothing if it was made with another key, or for another request.
  static std::optional<Memo> decrypt(const Table& table, ByteView bytes, const Seed& key,
                                     const Digest& request);
  static std::size_t encrypted_size(const Table& table);
};

struct Probe {
  static constexpr MessageKind kind{"probe", {"client"}, login::for_server};

  login::TokenSignature token;
  store::Tag challenge{};
  ot::Request request;
  Bytes memo;

  void fields(Wire& wire);
};

struct Response {
  static constexpr MessageKind kind{"response", {server_role}, "anyone"};

  struct Part {
    store::Tag sample{};
    Offer offer;
  };

  store::Tag challenge{};
  store::Tag enrolment{};
  Digest request{};
  Bytes memo;
  Lazy<Part> parts;  // One for each of the person's samples.

  void fields(Wire& wire);
};

struct Sums {
  static constexpr MessageKind kind{"share", {"client"}, login::for_server};

  login::TokenSignature token;
  store::Tag challenge{};
  Digest request{};
  std::vector<Words> masked;  // A row for each sample.

  void fields(Wire& wire);
};

// Each file's size for one sample, to within the length of an id and a device's name.
Json predict_sizes(const Setup& setup, const Table& table);

}  // namespace fetool::shade
