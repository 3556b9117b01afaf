#include "core/math/ring/centred_lift.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/base/parallel.hpp"
#include "core/math/ring/primes.hpp"
#include "core/math/ring/sums.hpp"

namespace fetool::ring {
namespace {

// The product of all the primes but the one at `skipped`.
std::uint32_t cofactor(const std::vector<std::uint32_t>& primes, std::size_t skipped,
                       std::uint32_t modulus) {
  std::uint64_t product = 1;
  for (std::size_t i = 0; i < primes.size(); ++i) {
    product = i == skipped ? product : product * primes[i] % modulus;
  }
  return static_cast<std::uint32_t>(product);
}

std::vector<std::size_t> places_from(std::size_t first, std::size_t count) {
  std::vector<std::size_t> places(count);
  std::iota(places.begin(), places.end(), first);
  return places;
}

}  // namespace

CentredLift::CentredLift(const Ring& ring, std::size_t first, ConstResidues evaluations)
    : CentredLift(ring, places_from(first, evaluations.size() / ring.degree()), evaluations) {}

CentredLift::CentredLift(const Ring& ring, const std::vector<std::size_t>& places,
                         ConstResidues evaluations)
    : rows_(evaluations.size() + ring.degree()) {
  const std::size_t count = evaluations.size() / ring.degree();
  std::vector<float> reciprocals;
  for (std::size_t i = 0; i < count; ++i) {
    primes_.push_back(ring[places.at(i)].prime());
    reciprocals.push_back(1 / static_cast<float>(primes_.back()));
  }
  parallel_for(count, [&](std::size_t i, std::size_t /*worker*/) {
    const PrimeRing& source = ring[places[i]];
    const Residues row = ring.limb(rows_, i);
    std::ranges::copy(ring.limb(evaluations, i), row.begin());
    source.inverse_unscaled(row);
    const std::uint64_t divisor = cofactor(primes_, i, primes_[i]) * ring.degree() % primes_[i];
    source.scale(row, row, source.constant(inverse_mod(divisor, primes_[i])));
  });
  // Groups of a fixed width, which the compiler turns into vectors.
  const Residues multiples = ring.limb(rows_, count);
  for (std::size_t start = 0; start < ring.degree(); start += kernels::lane_group) {
    std::array<float, kernels::lane_group> sums{};
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t* const row = &rows_[i * ring.degree() + start];
#pragma GCC unroll 16
      for (std::size_t lane = 0; lane < sums.size(); ++lane) {
        sums[lane] += static_cast<float>(static_cast<std::int32_t>(row[lane])) * reciprocals[i];
      }
    }
    for (std::size_t lane = 0; lane < sums.size(); ++lane) {
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): the sums are not negative
      multiples[start + lane] = static_cast<std::int32_t>(sums[lane] + 0.5F);
    }
  }
}

std::uint32_t CentredLift::modulus_in(const PrimeRing& target) const {
  return cofactor(primes_, primes_.size(), target.prime());
}

void CentredLift::evaluate(Residues out, const PrimeRing& target) const {
  SumOfMultiples sum;
  for (std::size_t i = 0; i < primes_.size(); ++i) {
    sum.add(std::span(rows_).subspan(i * out.size()), cofactor(primes_, i, target.prime()));
  }
  sum.add(std::span(rows_).last(out.size()), target.prime() - modulus_in(target));
  sum.write(out, target);
  target.forward(out);
}

}  // namespace fetool::ring
