// AES with no tables: a slice holds one bit of every block of a batch, and the S-box is computed
// from its definition in FIPS 197 by logic on slices.
#include "core/base/memory.hpp"
#include "core/kernels/aes.hpp"

namespace fetool::kernels {
namespace {

using Slice [[gnu::vector_size(16)]] = std::uint64_t;

// An element of GF(2^8), lowest power first.
struct SlicedByte {
  Slice bits[8];

  [[gnu::always_inline]] SlicedByte operator^(SlicedByte other) const {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) {
      other.bits[i] ^= bits[i];
    }
    return other;
  }
};

using SlicedState = std::array<SlicedByte, 16>;

// Modulo x^8 + x^4 + x^3 + x + 1.
[[gnu::always_inline]] inline SlicedByte reduce_in_field(Slice (&terms)[15]) {
#pragma GCC unroll 7
  for (std::size_t power = 14; power >= 8; --power) {
    terms[power - 4] ^= terms[power];
    terms[power - 5] ^= terms[power];
    terms[power - 7] ^= terms[power];
    terms[power - 8] ^= terms[power];
  }
  return {terms[0], terms[1], terms[2], terms[3], terms[4], terms[5], terms[6], terms[7]};
}

[[gnu::always_inline]] inline SlicedByte operator*(const SlicedByte& a, const SlicedByte& b) {
  Slice terms[15] = {};
#pragma GCC unroll 64
  for (std::size_t pair = 0; pair < 64; ++pair) {
    terms[pair / 8 + pair % 8] ^= a.bits[pair / 8] & b.bits[pair % 8];
  }
  return reduce_in_field(terms);
}

// Moves bit i to power Stretch * i + Shift: squares the element, or multiplies it by x.
template <std::size_t Stretch, std::size_t Shift>
[[gnu::always_inline]] inline SlicedByte move_powers(const SlicedByte& a) {
  Slice terms[15] = {};
#pragma GCC unroll 8
  for (std::size_t i = 0; i < 8; ++i) {
    terms[Stretch * i + Shift] = a.bits[i];
  }
  return reduce_in_field(terms);
}

SlicedByte substitute(const SlicedByte& a) {
  constexpr auto square = move_powers<2, 0>;
  const SlicedByte a2 = square(a);
  const SlicedByte a3 = a2 * a;
  const SlicedByte a12 = square(square(a3));
  const SlicedByte a240 = square(square(square(square(a12 * a3))));
  const SlicedByte inverse = a240 * a12 * a2;
  SlicedByte out;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < 8; ++i) {
    const Slice sum = inverse.bits[i] ^ inverse.bits[(i + 4) % 8] ^ inverse.bits[(i + 5) % 8] ^
                      inverse.bits[(i + 6) % 8] ^ inverse.bits[(i + 7) % 8];
    out.bits[i] = (0x63 >> i & 1) == 1 ? ~sum : sum;
  }
  return out;
}

void mix_columns(SlicedState& out, const SlicedState& in) {
  for (std::size_t top = 0; top < 16; top += 4) {
    const SlicedByte sum = in[top] ^ in[top + 1] ^ in[top + 2] ^ in[top + 3];
    for (std::size_t row = 0; row < 4; ++row) {
      const SlicedByte pair = in[top + row] ^ in[top + (row + 1) % 4];
      out[top + row] = in[top + row] ^ sum ^ move_powers<1, 1>(pair);
    }
  }
}

Slice& slice_at(SlicedState& state, std::size_t bit) {
  return state[bit / 8].bits[bit % 8];
}

void add_round_key(SlicedState& state, AesBlock key) {
  for (std::size_t bit = 0; bit < 64; ++bit) {
    slice_at(state, bit) ^= 0 - (key.low >> bit & 1);
    slice_at(state, 64 + bit) ^= 0 - (key.high >> bit & 1);
  }
}

// Transposes each 64 x 64 square of bits, by swapping blocks of shrinking size.
void transpose_bits(SlicedState& state) {
  std::uint64_t mask = 0xffffffff;
  for (std::size_t size = 32; size > 0; size /= 2, mask ^= mask << size) {
    for (std::size_t row = 0; row < 128; row = (row + size + 1) & ~size) {
      const Slice moved = (slice_at(state, row) >> size ^ slice_at(state, row + size)) & mask;
      slice_at(state, row) ^= moved << size;
      slice_at(state, row + size) ^= moved;
    }
  }
}

}  // namespace

std::uint32_t aes_substitute(std::uint32_t word) {
  constexpr std::uint64_t low_bits = 0x01010101;
  SlicedByte bytes;
  for (std::size_t bit = 0; bit < 8; ++bit) {
    bytes.bits[bit] = Slice{word >> bit & low_bits};
  }
  bytes = substitute(bytes);
  std::uint64_t out = 0;
  for (std::size_t bit = 0; bit < 8; ++bit) {
    out |= (bytes.bits[bit][0] & low_bits) << bit;
  }
  wipe(&bytes, sizeof bytes);
  return static_cast<std::uint32_t>(out);
}

void aes_hash_bitsliced(AesBatch& blocks, const AesSchedule& schedule) {
  AesBatch encrypted = blocks;
  aes_encrypt_bitsliced(encrypted, schedule);
  for (std::size_t i = 0; i < aes_batch; ++i) {
    blocks[i] = blocks[i] ^ encrypted[i];
  }
  wipe(&encrypted, sizeof encrypted);
}

void aes_encrypt_bitsliced(AesBatch& blocks, std::span<const AesBlock> round_keys) {
  SlicedState state;
  SlicedState shifted;
  for (std::size_t i = 0; i < 64; ++i) {
    slice_at(state, i) = Slice{blocks[i].low, blocks[64 + i].low};
    slice_at(state, 64 + i) = Slice{blocks[i].high, blocks[64 + i].high};
  }
  transpose_bits(state);
  add_round_key(state, round_keys[0]);
  for (std::size_t round = 1; round < round_keys.size(); ++round) {
    for (std::size_t byte = 0; byte < 16; ++byte) {
      shifted[byte] = substitute(state[5 * byte % 16]);  // ShiftRows is this order of reading.
    }
    if (round + 1 < round_keys.size()) {
      mix_columns(state, shifted);
    } else {
      state = shifted;
    }
    add_round_key(state, round_keys[round]);
  }
  transpose_bits(state);
  for (std::size_t i = 0; i < aes_batch; ++i) {
    blocks[i].low = slice_at(state, i % 64)[i / 64];
    blocks[i].high = slice_at(state, 64 + i % 64)[i / 64];
  }
  wipe(&state, sizeof state);
  wipe(&shifted, sizeof shifted);
}

}  // namespace fetool::kernels
