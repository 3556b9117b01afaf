#include "core/math/pairing/generic/expand_message.hpp"

#include <stdexcept>

#include <sodium.h>

#include "core/base/bytes.hpp"

namespace fetool::pairing {

SecretBytes expand_message(ByteView message, std::string_view domain, std::size_t size) {
  using Digest = SecretArray<crypto_hash_sha256_BYTES>;
  if (domain.size() > 255 || size > 255 * sizeof(Digest)) {
    throw std::invalid_argument("expand_message: too long");
  }
  const auto hash = [domain](ByteView bytes, std::size_t counter) {
    ByteWriter input;
    input.raw(bytes).number(static_cast<std::uint8_t>(counter));
    input.raw(bytes_of(domain)).number(static_cast<std::uint8_t>(domain.size()));
    Digest digest;
    crypto_hash_sha256(digest.data(), input.view().data(), input.view().size());
    return digest;
  };

  ByteWriter padded;
  padded.raw(std::array<std::uint8_t, 64>{}).raw(message);
  padded.number(static_cast<std::uint8_t>(size >> 8)).number(static_cast<std::uint8_t>(size));
  const Digest first = hash(padded.view(), 0);

  SecretBytes out;
  Digest block;
  for (std::size_t counter = 1; out.size() < size; ++counter) {
    for (std::size_t i = 0; i < block.size(); ++i) {
      block[i] ^= first[i];
    }
    block = hash(block, counter);
    out.insert(out.end(), block.begin(), block.end());
  }
  out.resize(size);
  return out;
}

}  // namespace fetool::pairing
