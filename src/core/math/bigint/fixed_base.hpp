#pragma once

#include <vector>

#include "core/math/bigint/square_ring.hpp"

// Secret powers, modulo N^2, of bases that are known in advance.
namespace fetool::bigint {

// Stands for (1 + message * N) * base^exponent. An empty message is 0.
struct BlindedMessage {
  LimbView message;
  LimbView exponent;
};

// For many powers of one base: a table with which no squaring is left to do.
class FixedBase {
 public:
  // For exponents below 2^bits.
  FixedBase(const SquareRing& ring, LimbView base, std::size_t bits);

  // One residue for each item, end to end.
  Limbs raise(const std::vector<BlindedMessage>& items) const;

 private:
  SquareRing ring_;
  std::size_t windows_;
  Buffer<std::uint64_t> table_;
};

// For a few powers of each of many bases: Lim and Lee's comb. A comb is `comb_teeth` residues,
// small enough to keep in a key, and saves four squarings in five. Tooth t is the base to the power
// 2^(t * ceil(bits / comb_teeth)).
constexpr std::size_t comb_teeth = 5;

// A comb for each of `bases`, end to end, for exponents below 2^bits.
Limbs make_combs(const SquareRing& ring, LimbView bases, std::size_t bits);

// One residue for each item. Item i uses comb i modulo the number of combs.
Limbs raise_combs(const SquareRing& ring, LimbView combs, std::size_t bits,
                  const std::vector<BlindedMessage>& items);

}  // namespace fetool::bigint
