#pragma once

#include <optional>
#include <vector>

#include "core/math/bigint/square_ring.hpp"

// Several independent products modulo N^2, spread over lanes and threads. Each function returns
// one residue for each product, end to end.
namespace fetool::bigint {

using Factors = std::vector<LimbView>;

Limbs products(const SquareRing& ring, const std::vector<Factors>& lists);

struct Power {
  LimbView base;
  LimbView exponent;
};

using Powers = std::vector<Power>;

// Exponents are secret, and below 2^bits. The powers of a product share their squarings.
Limbs products_of_powers(const SquareRing& ring, const std::vector<Powers>& lists,
                         std::size_t bits);

// The same for exponents of `bits` bits in two's complement, and public bases. Nothing if a base
// has no inverse.
std::optional<Limbs> products_of_signed_powers(const SquareRing& ring,
                                               const std::vector<Powers>& lists, std::size_t bits);

}  // namespace fetool::bigint
