#pragma once

#include "core/schemes/grote/scheme.hpp"

namespace fetool::grote {

// The provider's step: from a grid's indicators to the one person who matches, if there is one.
enum class Outcome { no_match, match, ambiguous };

// All that may leave the provider of a search.
struct Decision {
  Outcome outcome = Outcome::no_match;
  std::size_t position = 0;  // Of a match.

  bool operator==(const Decision&) const = default;
};

// From the decrypted indicators of one grid. The position is within that grid. A row or a
// column is lit above 1/2, so an indicator may be off by anything less than that.
Decision read_indicators(const Parameters& parameters, std::span<const ckks::Slot> slots);

// Nothing of the decryption outlives this call but the decision. Positions count from grid 0.
Decision decide(const Scheme& scheme, const ckks::SecretKey& key,
                const ckks::Ciphertext& indicators, std::size_t grid = 0);

// The decision over two sets of positions.
Decision combine(const Decision& a, const Decision& b);

}  // namespace fetool::grote
