#include "core/biometrics/lookalikes.hpp"

#include <algorithm>

namespace fetool::lookalikes {
namespace {

constexpr std::size_t most_pairs = 8192;

}  // namespace

bool is_too_many(std::uint64_t hits, std::uint64_t gallery) {
  return hits >= least_crowd && 3 * hits > gallery;
}

bool PairCount::is_too_alike() const {
  return people >= least_crowd && 3 * matching > pairs;
}

// Row i, from 0, is kept with chance capacity / (i + 1), and puts out any earlier one equally
// often.
std::optional<std::size_t> Reservoir::place_next() {
  const std::uint64_t place = rows_ < capacity_ ? rows_ : draws_() % (rows_ + 1);
  ++rows_;
  return place < capacity_ ? std::optional<std::size_t>(place) : std::nullopt;
}

std::vector<std::pair<std::size_t, std::size_t>> Reservoir::pairs() const {
  const std::size_t kept = std::min<std::uint64_t>(rows_, capacity_);
  const bool all = kept * (kept - 1) / 2 <= most_pairs;
  std::mt19937_64 draws = draws_;
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t a = 0; a < kept; ++a) {
    for (std::size_t b = 0; b < (all ? a : std::max<std::size_t>(most_pairs / kept, 1)); ++b) {
      pairs.emplace_back(a, all ? b : (a + 1 + draws() % (kept - 1)) % kept);
    }
  }
  return pairs;
}

}  // namespace fetool::lookalikes
