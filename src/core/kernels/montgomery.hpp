#pragma once

#include <cstddef>
#include <cstdint>

namespace fetool::kernels {

// Big-integer kernels work on several numbers at once, one in each vector lane. A number is `size`
// digits of `digit_bits` bits, and digit i of lane l is word i * lanes + l. Every array is aligned
// to its vector. No branch or address depends on a digit or on a selected index.
struct LaneModulus {
  const std::uint64_t* digits;      // The odd modulus N of each lane, with 16 N <= R.
  const std::uint64_t* inverse;     // -1 / N modulo one digit.
  const std::uint64_t* correction;  // 1 - R modulo N. Only pairs need it.
  std::uint64_t* scratch;           // Room for three numbers.
  std::size_t size;                 // A multiple of `digit_group`. R = 2^(size * digit_bits).
  unsigned digit_bits;
};

constexpr std::size_t digit_group = 4;

// An output may be one of the inputs.
struct MontgomeryKernels {
  std::size_t lanes;
  unsigned widest_digit;
  // A column holds 2^(column_bits - 2 * digit_bits) products.
  unsigned column_bits;

  // a * b / R modulo N. Inputs are below 4 N and the output is below 2 N.
  void (*multiply)(std::uint64_t* out, const std::uint64_t* a, const std::uint64_t* b,
                   const LaneModulus& modulus);
  // Doubles the lanes whose `bit` is 1 rather than 0, without reducing.
  void (*double_if)(std::uint64_t* value, const std::uint64_t* bit, const LaneModulus& modulus);

  // A pair is two numbers x0, x1 below 2 N, which stand for x0 + x1 N modulo N^2. These give
  // a * b / R and a * a / R, as pairs.
  void (*multiply_pairs)(std::uint64_t* out, const std::uint64_t* a, const std::uint64_t* b,
                         const LaneModulus& modulus);
  void (*square_pair)(std::uint64_t* out, const std::uint64_t* a, const LaneModulus& modulus);

  // Each lane takes its own lane of the pair table[index].
  void (*select)(std::uint64_t* out, const std::uint64_t* table, std::size_t entries,
                 const std::uint64_t* index, const LaneModulus& modulus);
  // The same, from a table that all lanes share: its entries have one word for each digit.
  void (*select_shared)(std::uint64_t* out, const std::uint64_t* table, std::size_t entries,
                        const std::uint64_t* index, const LaneModulus& modulus);
};

// Those of the instruction set in use. Under AVX-512 they use IFMA where the processor has it.
const MontgomeryKernels& montgomery_kernels();

// The same without IFMA, so that a processor that has it can test both.
const MontgomeryKernels& montgomery_kernels_without_ifma();

}  // namespace fetool::kernels
