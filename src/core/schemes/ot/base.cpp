#include "core/schemes/ot/base.hpp"

#include <cstring>

#include <sodium.h>

#include "core/base/declassify.hpp"
#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/format/seed_of.hpp"
#include "core/random/stream.hpp"

namespace fetool::ot {
namespace {

using Scalar = SecretArray<crypto_core_ristretto255_SCALARBYTES>;
using SecretPoint = SecretArray<sizeof(Point)>;

constexpr std::uint16_t for_base_transfers = 0;
// What reduces to a uniform scalar, or maps to a uniform point.
constexpr std::size_t wide_bytes = 64;
// The receiver draws a scalar and a point for each transfer, and then its choices.
constexpr std::size_t choices_offset = base_count * 2 * wide_bytes;

// libsodium fails for a string that is no point, and for a product that is the neutral one.
void require_point(int status) {
  if (declassified(status) != 0) {
    throw bad_input("an oblivious transfer has an impossible point");
  }
}

Scalar scalar_from(const std::uint8_t* wide) {
  Scalar scalar;
  crypto_core_ristretto255_scalar_reduce(scalar.data(), wide);
  return scalar;
}

// The random oracle H_side of transfer `index`.
SecretPoint hash_to_point(const Digest& context, std::size_t index, std::uint64_t side,
                          ByteView other) {
  const std::array<std::uint64_t, 2> place{index, side};
  const Seed digest = seed_of({label("fetool ot point"), context, bytes_of(place), other});
  SecretArray<wide_bytes> wide;
  crypto_generichash(wide.data(), wide.size(), digest.data(), digest.size(), nullptr, 0);
  SecretPoint point;
  crypto_core_ristretto255_from_hash(point.data(), wide.data());
  return point;
}

Seed agree_on_key(const Digest& context, std::size_t index, std::uint64_t side, const Point& answer,
                  const Scalar& own, ByteView others) {
  SecretPoint shared;
  require_point(crypto_scalarmult_ristretto255(shared.data(), own.data(), others.data()));
  const std::array<std::uint64_t, 2> place{index, side};
  return seed_of({label("fetool ot key"), context, bytes_of(place), answer, shared});
}

}  // namespace

bool is_proper(const Point& point) {
  return crypto_core_ristretto255_is_valid_point(point.data()) == 1 && point != Point{};
}

BaseReceiver::BaseReceiver(const Seed& seed, const Digest& context)
    : context_(context), drawn_(choices_offset + sizeof(Block)) {
  random::Stream(seed, for_base_transfers, 0).fill(drawn_);
}

Block BaseReceiver::choices() const {
  Block bits{};
  std::memcpy(&bits, &drawn_[choices_offset], sizeof bits);
  return bits;
}

// For the choice c, r[1 - c] is uniform, and r[c] = a G - H_c(r[1 - c]).
Opening BaseReceiver::open() const {
  Opening opening{};
  parallel_for(base_count, [&](std::size_t index, std::size_t /*worker*/) {
    const std::uint8_t* const drawn = &drawn_[index * 2 * wide_bytes];
    const std::uint64_t choice = bit_of(choices(), index);
    SecretPoint own;
    SecretPoint other;
    SecretPoint chosen;
    require_point(crypto_scalarmult_ristretto255_base(own.data(), scalar_from(drawn).data()));
    crypto_core_ristretto255_from_hash(other.data(), drawn + wide_bytes);
    require_point(crypto_core_ristretto255_sub(
        chosen.data(), own.data(), hash_to_point(context_, index, choice, other).data()));
    for (std::size_t i = 0; i < sizeof(Point); ++i) {
      const auto swap = static_cast<std::uint8_t>((chosen[i] ^ other[i]) & (0 - choice));
      opening[index][0][i] = chosen[i] ^ swap;
      opening[index][1][i] = other[i] ^ swap;
    }
  });
  declassify(&opening, sizeof opening);
  return opening;
}

BaseKeys BaseReceiver::finish(const Point& answer) const {
  BaseKeys keys;
  parallel_for(base_count, [&](std::size_t index, std::size_t /*worker*/) {
    keys[index] = agree_on_key(context_, index, bit_of(choices(), index), answer,
                               scalar_from(&drawn_[index * 2 * wide_bytes]), answer);
  });
  return keys;
}

// The receiver can know the logarithm of only one of the points r[c] + H_c(r[1 - c]).
BaseSent send_base(const Opening& opening, const Seed& seed, const Digest& context) {
  SecretArray<wide_bytes> wide;
  random::Stream(seed, for_base_transfers, 0).fill(wide);
  const Scalar own = scalar_from(wide.data());
  BaseSent sent;
  require_point(crypto_scalarmult_ristretto255_base(sent.answer.data(), own.data()));
  declassify(sent.answer.data(), sent.answer.size());
  parallel_for(2 * base_count, [&](std::size_t task, std::size_t /*worker*/) {
    const std::size_t index = task / 2;
    const std::size_t side = task % 2;
    Point theirs{};
    require_point(crypto_core_ristretto255_add(
        theirs.data(), opening[index][side].data(),
        hash_to_point(context, index, side, opening[index][1 - side]).data()));
    sent.keys[side][index] = agree_on_key(context, index, side, sent.answer, own, theirs);
  });
  return sent;
}

}  // namespace fetool::ot
