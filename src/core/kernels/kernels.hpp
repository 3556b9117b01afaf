#pragma once

#include <cstddef>
#include <cstdint>

// The hot loops. Each is written once, in per_isa/, and compiled for every instruction set; all
// builds give the same bits. Kernels neither allocate, nor thread, nor draw randomness, and none
// branches on or indexes by the values that it works on.
namespace fetool::kernels {

// Every count of residues is a multiple of this, the widest vector.
constexpr std::size_t lane_group = 16;
// The transform's innermost block, and so the least ring degree.
constexpr std::size_t ntt_block = 256;
// Lazy butterflies keep values below 4p, which must fit 32 bits.
constexpr unsigned most_prime_bits = 30;

// A public constant w < p with floor(w * 2^32 / p), for Shoup's multiplication.
struct Constant {
  std::uint32_t value;
  std::uint32_t quotient;
};

struct Modulus {
  std::uint32_t prime;
  std::uint32_t inverse;  // Of the prime, modulo 2^32.
  Constant one;
  Constant two_to_32;
  std::uint32_t two_to_62;
};

// The twiddle factors of one direction of the transform.
struct Twiddles {
  // Entry i serves node i of the butterfly tree, whose root is 1.
  const Constant* tree;
  // The last four levels. For each block and each of 15 nodes: 16 values, then 16 quotients.
  const std::uint32_t* leaves;
};

// Bytes of ChaCha20 that are made at once: 16 blocks, with word w of block b at word 16w + b.
constexpr std::size_t keystream_group = 1024;

// Trials in one call of the Gaussian kernel, which reads one keystream group for each word of them.
constexpr std::size_t gaussian_trials = 128;
// A stride of up to this many bits shares a word with the coin, and saves each trial a word.
constexpr unsigned narrow_stride_bits = 12;

// The lean Gaussian kernel's trials stand in 16 columns. It reads a word of low bits for each
// column's uniform number, then one for its coin, and then, for each trial in turn, a word of the
// uniform number, a word of the coin, and 2, 4 or 8 bytes for the offset and the sign.
constexpr std::size_t lean_trials = 16 * lane_group;
constexpr std::size_t lean_offset_bytes(unsigned stride_bits) {
  return std::size_t{2} << ((stride_bits >= 16 ? 1 : 0) + (stride_bits >= 32 ? 1 : 0));
}
constexpr std::size_t lean_batch_bytes(unsigned stride_bits) {
  return 8 * lane_group + lean_trials * (8 + lean_offset_bytes(stride_bits));
}

// Rows that one call of sliding_dots takes, and what its number of shifts is a multiple of.
constexpr std::size_t sliding_rows = 4;
constexpr std::size_t sliding_step = 2;
constexpr std::size_t most_sliding_shifts = 96;

// See random/gaussian.hpp for the method.
struct GaussianTable {
  std::int64_t thresholds[32];  // 2^63 * P(x <= i), for the base variable x.
  std::size_t threshold_count;
  unsigned stride_bits;
  double inverse_stride;
  double exponent_scale;  // log2(e) * stride^2 / (2 sigma^2)
};

// An iris code and its mask, whose shift s starts `s * stride` bytes in. It is compared over a
// multiple of 16 words, and has at most 2^16 valid bits.
struct ShiftedCode {
  const std::uint8_t* code;
  const std::uint8_t* mask;
  std::size_t stride;
  std::size_t shifts;
  std::uint32_t min_bits;
};

// Residues are in [0, p) going in and coming out. An output may be one of the inputs.
struct Kernels {
  // The value at psi^(2 bitreverse(i) + 1) lands at position i, but with each 16 x 16 block
  // transposed, so that the last levels too work on whole vectors.
  void (*forward_ntt)(std::uint32_t* values, std::size_t degree, const Modulus&, Twiddles);
  // Leaves the coefficients times the degree, in [0, 2p).
  void (*inverse_ntt)(std::uint32_t* values, std::size_t degree, const Modulus&, Twiddles);

  void (*add)(std::uint32_t* out, const std::uint32_t* a, const std::uint32_t* b, std::size_t count,
              const Modulus&);
  void (*subtract)(std::uint32_t* out, const std::uint32_t* a, const std::uint32_t* b,
                   std::size_t count, const Modulus&);
  // out = a * b / 2^32 + addend, where a null addend is zero.
  void (*multiply_add)(std::uint32_t* out, const std::uint32_t* a, const std::uint32_t* b,
                       const std::uint32_t* addend, std::size_t count, const Modulus&);
  // out = a * factor + addend, where `a` may be any 32-bit number and a null addend is zero.
  void (*scale_add)(std::uint32_t* out, const std::uint32_t* a, Constant factor,
                    const std::uint32_t* addend, std::size_t count, const Modulus&);
  // For |value| < 2^62.
  void (*reduce_signed)(std::uint32_t* out, const std::int64_t* values, std::size_t count,
                        const Modulus&);
  // The same, and much quicker, for |value| < p.
  void (*reduce_small)(std::uint32_t* out, const std::int64_t* values, std::size_t count,
                       const Modulus&);
  // out = mask + noise + message * scale, for a mask in [0, 2p), |noise| < 2^62 and any message.
  void (*add_noisy_message)(std::uint32_t* out, const std::uint32_t* mask,
                            const std::int64_t* noise, const std::int32_t* messages, Constant scale,
                            std::size_t count, const Modulus&);
  std::uint32_t (*dot)(const std::uint32_t* a, const std::uint32_t* b, std::size_t count,
                       const Modulus&);
  // out[j] = sum over i of weights[i] * rows[i * stride + j], for j < width.
  void (*combine_rows)(std::uint32_t* out, const std::uint32_t* rows, std::size_t stride,
                       std::size_t width, const std::uint32_t* weights, std::size_t row_count,
                       const Modulus&);
  // The same over the integers, added to sums[j]. The caller rules out overflow.
  void (*add_signed_rows)(std::int64_t* sums, const std::int32_t* rows, std::size_t stride,
                          std::size_t width, const std::int32_t* weights, std::size_t row_count);
  // out[r * shifts + j] = sum over k < length of rows[r * length + k] * window[k + j], for a length
  // that is a multiple of ntt_block. The caller sees that any `run` products, a multiple of two,
  // have a sum that fits 32 bits.
  void (*sliding_dots)(std::int64_t* out, const std::int16_t* rows, std::size_t length,
                       const std::int16_t* window, std::size_t shifts, std::size_t run);
  // The sum over `pairs` of (a0 + a1 Y)(b0 + b1 Y), for each of 16 columns of each strip. A strip
  // is 16 of a0, then 16 of a1, for each pair in turn. The term in Y^k goes to out + k * stride.
  void (*tensor)(std::uint32_t* out, std::size_t stride, const std::uint32_t* a,
                 const std::uint32_t* b, std::size_t strips, std::size_t pairs, const Modulus&);
  // out[j] = sum over i of a[i][j] * b[i][j], or of rows[i][j] * weights[i]. The factors may be
  // any numbers below 2^30.
  void (*sum_products)(std::uint32_t* out, const std::uint32_t* const* a,
                       const std::uint32_t* const* b, std::size_t terms, std::size_t count,
                       const Modulus&);
  void (*sum_multiples)(std::uint32_t* out, const std::uint32_t* const* rows,
                        const std::uint32_t* weights, std::size_t terms, std::size_t count,
                        const Modulus&);
  // out[i * count + j] = in[j * stride + i], for i < lane_group and j < count.
  void (*gather_columns)(std::int32_t* out, const std::int32_t* in, std::size_t stride,
                         std::size_t count);
  std::uint32_t (*largest)(const std::uint32_t* values, std::size_t count);

  // Value 16r + k joins the bit stream of words k, 16 + k, 32 + k, ..., lowest bit first.
  void (*pack)(std::uint8_t* packed, const std::uint32_t* values, std::size_t count, unsigned bits);
  void (*unpack)(std::uint32_t* values, const std::uint8_t* packed, std::size_t count,
                 unsigned bits);

  // ChaCha20 with a 64-bit nonce and block counter, from block 16 * first_group.
  void (*keystream)(std::uint8_t* out, std::size_t groups, const std::uint8_t* key,
                    std::uint64_t nonce, std::uint64_t first_group);
  // Cuts each word by the mask, moves those that are then below `bound` to the front, and returns
  // their number. Which those are is not secret. Any count will do.
  std::size_t (*keep_below)(std::uint32_t* words, std::size_t count, std::uint32_t mask,
                            std::uint32_t bound);
  // Writes the samples of the trials that succeed, and returns their number. `out` has room for
  // every trial. Which trials succeed is independent of the samples kept, and is not secret.
  std::size_t (*gaussian)(std::int64_t* out, const std::uint8_t* keystream, const GaussianTable&);
  // The same from about half as many random bits.
  std::size_t (*lean_gaussian)(std::int64_t* out, const std::uint8_t* bits, const GaussianTable&);

  // A panel interleaves `lane_group` templates: item i of template k is at i * lane_group + k.
  // out[r * lane_group + k] = the inner product of rows[r] and template k, for r < 4.
  void (*panel_products)(double* out, const double* const* rows, const double* panel,
                         std::size_t length);
  // For each template of the panel, the counts at the shift where the least share of jointly valid
  // bits differ. The overlap is 0 if it exceeds `min_bits` at no shift.
  void (*panel_hamming)(std::uint32_t* differing, std::uint32_t* overlap, const ShiftedCode&,
                        const std::uint32_t* codes, const std::uint32_t* masks, std::size_t words);

  // out[r * window_count + w] = the inner product, modulo 2^32, of windows[w] and the `length`
  // words at rows + r * stride.
  void (*window_products)(std::uint32_t* out, const std::uint32_t* rows, std::size_t stride,
                          std::size_t row_count, const std::uint32_t* const* windows,
                          std::size_t window_count, std::size_t length);

  // XXH3, 64 bits.
  std::uint64_t (*checksum)(const std::uint8_t* bytes, std::size_t size, std::uint64_t seed);

  unsigned vector_bits;  // Tells a test which build really ran.
};

// The kernels of the instruction set in use; see isa.hpp.
const Kernels& active();

}  // namespace fetool::kernels
