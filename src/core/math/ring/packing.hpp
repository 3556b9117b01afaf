#pragma once

#include "core/base/bytes.hpp"
#include "core/math/ring/prime_ring.hpp"

// Residues as they travel: each in just the bits of its prime.
namespace fetool::ring {

std::size_t packed_size(std::size_t count, std::uint32_t prime);

void write_packed(ByteWriter& out, ConstResidues values, const PrimeRing& ring);

// Fills `values`. One that is not below the prime is damage.
void read_packed(ByteReader& in, Residues values, const PrimeRing& ring);

}  // namespace fetool::ring
