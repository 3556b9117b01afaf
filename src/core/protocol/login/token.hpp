#pragma once

#include "core/format/file_reader.hpp"
#include "core/format/file_writer.hpp"
#include "core/format/identity.hpp"
#include "core/format/kinds.hpp"
#include "core/protocol/wire.hpp"
#include "core/store/people.hpp"

namespace fetool::login {

constexpr FileKind token_kind{"token", FileKind::issued_key, true, "the person enrolled, alone"};

// What a person carries. A signing key, and the protocol's own secrets, come from the seed.
struct Token {
  store::Tag enrolment{};
  Seed seed;
  std::string encoder;  // What made the enrolled template; empty if its file did not say.
  // Whether lattice keys come from the seed by random::Expansion::aes. That is for ever, and is
  // chosen by whether the processor that makes the token has AES instructions.
  bool expands_by_aes = false;

  static Token fresh(const store::Tag& enrolment, std::string encoder);

  // `file` is unlocked.
  static Token read(FileReader& file);
  void write(Sink& sink, const Setup& setup, Passphrase* passphrase) const;

  // A stream of the seed. Which purpose serves what is part of the format.
  Seed seed_for(std::uint16_t purpose) const;
  SigningKey signing_key() const;
  // What stands for the token in one of the person's samples, so that no two share a pad. For the
  // first that is the token itself, which alone signs.
  Token for_sample(const store::Tag& tag) const;
};

// Finds the token of an enrolment. Bad input if there is none.
struct TokenSource {
  std::function<Token(const store::Tag& enrolment)> read;
};

// Sees that the token of a person, if it is at hand, fits their record.
struct TokenCheck {
  std::function<void(const store::Person&, const VerifyingKey& token_key)> check;
};

// Where new tokens go. Those that are written and never kept are taken back.
class NewTokens {
 public:
  virtual ~NewTokens() = default;

  // Fails now, before any work, if this many could not be written.
  virtual void prepare(std::size_t count) = 0;
  virtual void write(const std::string& id, const Token& token) = 0;
  // That of a person who gets another sample. Beside the server, their enrolment is known.
  virtual Token existing(const std::string& id, const std::optional<store::Tag>& enrolment) = 0;
  // Only now does a new token take the place of an old one.
  virtual void keep() = 0;
};

// A token's signature on the rest of a chunk. It also covers the device that sends the chunk, so
// that another cannot send it as its own. Like a party's, it is made only if it is written out.
class TokenSignature {
 public:
  TokenSignature() = default;
  explicit TokenSignature(const Token& token) : key_(token.signing_key()) {}

  void fields(Wire& wire, Chunk& chunk, std::string_view purpose, const Wire::Fields& rest);
  bool is_by(const VerifyingKey& token_key) const;

 private:
  std::optional<SigningKey> key_;
  Digest digest_{};
  Signature signature_{};
};

}  // namespace fetool::login
