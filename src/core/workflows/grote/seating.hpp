#pragma once

#include "core/schemes/grote/scheme.hpp"
#include "core/store/block_gallery.hpp"
#include "core/workflows/common/results.hpp"

namespace fetool::grote {

// Who is where in a search, which lays the roster's blocks end to end.
struct Seating {
  std::vector<std::uint64_t> positions;  // Rising.
  std::vector<std::string> ids;

  std::size_t grids(const Parameters& parameters) const {
    return positions.empty() ? 0 : positions.back() / parameters.grid + 1;
  }
};

// A ciphertext for each grid.
using Indicators = std::vector<ckks::Ciphertext>;

Seating seating_of(const Scheme& scheme, const store::Roster& roster);
SecretBytes seating_to_bytes(const Seating& seating);
Seating read_seating(ByteView bytes, const std::string& file);

// The provider's step.
Verdict verdict_of(const Scheme& scheme, const ckks::SecretKey& key, const Seating& seating,
                   const Indicators& indicators);
// The verdict over two shards, which is what it would be over two grids.
Verdict merge(const Verdict& a, const Verdict& b);

}  // namespace fetool::grote
