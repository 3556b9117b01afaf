#include "core/protocol/login/token.hpp"

#include <algorithm>

#include "core/protocol/party.hpp"
#include "core/random/noise.hpp"
#include "core/random/system.hpp"

namespace fetool::login {
namespace {

constexpr std::uint16_t for_signing_seed = 3;
constexpr std::uint8_t aes_mark = 1;

}  // namespace

Token Token::fresh(const store::Tag& enrolment, std::string encoder) {
  return {enrolment, random::fresh_seed(), std::move(encoder),
          random::quickest_expansion() == random::Expansion::aes};
}

Token Token::read(FileReader& file) {
  Token token;
  ByteReader in = file.fields();
  Chunk(in).array(token.enrolment).array(token.seed);
  token.expands_by_aes = !in.at_end();
  if (token.expands_by_aes && in.number<std::uint8_t>() != aes_mark) {
    in.damaged("its seed expands in a way that this fetool does not know");
  }
  in.expect_end();
  file.finish();
  if (file.header().details.contains("encoder")) {
    token.encoder = text_detail(file, "encoder");
  }
  return token;
}

void Token::write(Sink& sink, const Setup& setup, Passphrase* passphrase) const {
  Header header{std::string(token_kind.name), setup};
  if (!encoder.empty()) {
    header.details["encoder"] = encoder;
  }
  FileWriter out(sink, header, passphrase);
  ByteWriter fields;
  fields.raw(enrolment).raw(seed);
  if (expands_by_aes) {
    fields.number(aes_mark);
  }
  out.chunk(fields.view());
  out.finish();
}

Seed Token::seed_for(std::uint16_t purpose) const {
  Seed own;
  random::Stream(seed, purpose, 0).fill(own);
  return own;
}

SigningKey Token::signing_key() const {
  return SigningKey(seed_for(for_signing_seed));
}

Token Token::for_sample(const store::Tag& tag) const {
  Token own = *this;
  if (tag != enrolment) {
    Digest digest = digest_of({label("fetool sample"), seed, tag});
    std::ranges::copy(digest, own.seed.begin());
    wipe(digest.data(), digest.size());
  }
  return own;
}

void TokenSignature::fields(Wire& wire, Chunk& chunk, std::string_view purpose,
                            const Wire::Fields& rest) {
  const auto digest = [&](ByteView bytes) {
    return digest_of(
        {label(purpose), bytes_of(wire.party().setup().id), wire.sender().verifying_key, bytes});
  };
  const auto write = [&](ByteWriter& out) {
    ByteWriter bytes;
    Chunk signed_part(bytes);
    rest(signed_part);
    out.raw(key_.value().sign(digest(bytes.view()))).raw(bytes.view());
  };
  chunk.either(write, [&](ByteReader& in) {
    in.fill(signature_);
    digest_ = digest(ByteReader(in).rest());
    rest(chunk);
  });
}

bool TokenSignature::is_by(const VerifyingKey& token_key) const {
  return key_ ? key_->verifying_key() == token_key : is_signed_by(token_key, digest_, signature_);
}

}  // namespace fetool::login
