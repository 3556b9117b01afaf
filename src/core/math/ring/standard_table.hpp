#pragma once

#include <array>
#include <cstddef>

namespace fetool::ring {

// Classical security by the Homomorphic Encryption Standard (2018), for a ternary secret and errors
// of width 3.2: 128, 192 or 256 bits, or 0 where the table gives none of those. Attacks have gained
// up to 3 bits on its 128, so it only admits stored rings; estimate_gate_bits chooses new ones.
inline int standard_security_bits(std::size_t degree, double modulus_bits) {
  struct Row {
    std::size_t degree;
    std::array<double, 3> most_modulus_bits;
  };
  constexpr std::array<Row, 6> table{{{1024, {27, 19, 14}},
                                      {2048, {54, 37, 29}},
                                      {4096, {109, 75, 58}},
                                      {8192, {218, 152, 118}},
                                      {16384, {438, 305, 237}},
                                      {32768, {881, 611, 476}}}};
  int bits = 0;
  for (const Row& row : table) {
    for (int level = 0; level < 3; ++level) {
      if (row.degree == degree && modulus_bits <= row.most_modulus_bits[level]) {
        bits = 128 + 64 * level;
      }
    }
  }
  return bits;
}

}  // namespace fetool::ring
