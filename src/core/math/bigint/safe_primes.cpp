#include "core/math/bigint/safe_primes.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "core/base/parallel.hpp"
#include "core/base/progress.hpp"
#include "core/math/bigint/lanes.hpp"
#include "core/math/bigint/sieve.hpp"

namespace fetool::bigint {
namespace {

constexpr std::uint16_t candidate_purpose = 1;
constexpr std::uint16_t witness_purpose = 2;
constexpr std::size_t candidates_per_round = 8;  // A multiple of every number of lanes.
// Random composites of 1,023 bits or more pass with a chance far below 2^-128.
constexpr int witnesses = 10;

// The two top bits give N its full length. With p = 7 modulo 8, p' is 3 modulo 4, and Miller and
// Rabin's test on it is one power with no loop after.
Limbs next_candidate(const SafePrimeSieve& sieve, std::size_t width, random::Stream& stream) {
  Limbs p(width);
  do {
    fill_random(p, width * limb_bits, stream);
    p.back() |= Limb{3} << (limb_bits - 2);
    p.front() |= 7;
  } while (!sieve.passes(p));
  return p;
}

// Those candidates p, one for each lane, for which 2^p' = 1 modulo p. A prime p = 7 modulo 8
// passes, as 2 is a square; and if p' is prime, passing proves p prime by Pocklington's theorem.
std::vector<Limbs> pass_base_two(Lanes& lanes, std::span<const Limbs> candidates) {
  const std::size_t width = candidates[0].size();
  const Limbs radix =
      to_limbs(mpz_class(1) << lanes.radix_bits(), limbs_for(lanes.radix_bits() + 1));
  Batch value(lanes.words());
  Batch one(lanes.words(), 0);
  for (std::size_t lane = 0; lane < lanes.count(); ++lane) {
    lanes.set_modulus(lane, candidates[lane]);
    lanes.load(value.data(), lane, remainder(radix, candidates[lane]));
    one[lane] = 1;
  }
  const kernels::LaneModulus modulus = lanes.modulus();
  Batch bits(lanes.count());
  for (std::size_t bit = width * limb_bits - 1; bit > 0; --bit) {
    for (std::size_t lane = 0; lane < lanes.count(); ++lane) {
      bits[lane] = bits_at(candidates[lane], bit, 1);
    }
    lanes.kernels().multiply(value.data(), value.data(), value.data(), modulus);
    lanes.kernels().double_if(value.data(), bits.data(), modulus);
  }
  lanes.kernels().multiply(value.data(), value.data(), one.data(), modulus);
  std::vector<Limbs> passed;
  Limbs result(width);
  for (std::size_t lane = 0; lane < lanes.count(); ++lane) {
    lanes.store(result, value.data(), lane);
    if (equal(result, to_limbs(1, width))) {
      passed.push_back(candidates[lane]);
    }
  }
  return passed;
}

// For a number that is 3 modulo 4.
bool passes_miller_rabin(LimbView number, random::Stream stream) {
  const Limbs exponent = halve(number);
  const Limbs one = to_limbs(1, number.size());
  Limbs minus_one(number.begin(), number.end());
  minus_one[0] -= 1;
  Limbs base(number.size());
  for (int round = 0; round < witnesses; ++round) {
    fill_random(base, number.size() * limb_bits, stream);
    const Limbs result = power(base, exponent, number);
    if (equal(result, one) == equal(result, minus_one)) {
      return false;
    }
  }
  return true;
}

std::vector<Limbs> search_round(const SafePrimeSieve& sieve, Lanes& lanes, std::size_t width,
                                const Seed& seed, std::uint64_t round) {
  random::Stream stream(seed, candidate_purpose, round);
  std::vector<Limbs> candidates(candidates_per_round);
  std::ranges::generate(candidates, [&] { return next_candidate(sieve, width, stream); });
  std::vector<Limbs> found;
  for (std::size_t first = 0; first < candidates.size(); first += lanes.count()) {
    for (Limbs& p : pass_base_two(lanes, std::span(candidates).subspan(first, lanes.count()))) {
      if (passes_miller_rabin(halve(p), random::Stream(seed, witness_purpose, round))) {
        found.push_back(std::move(p));
      }
    }
  }
  return found;
}

// Two primes take about this many rounds, on average.
std::uint64_t expected_rounds(std::size_t prime_bits) {
  constexpr std::size_t bits_per_candidate = 28;  // e^gamma * log2(the sieve's bound)
  const std::size_t candidates = prime_bits / bits_per_candidate;
  return divide_up(2 * candidates * candidates, candidates_per_round);
}

}  // namespace

Limbs SafeModulus::square_order() const {
  return multiply(halve(p), halve(q));
}

SafeModulus find_safe_modulus(std::size_t bits, const Seed& seed) {
  const std::size_t width = bits / 2 / limb_bits;
  const SafePrimeSieve sieve(width);
  // The search has no fixed length. Nineteen in twenty end before the bar does.
  const std::uint64_t shown_rounds = expected_rounds(bits / 2) * 5 / 2;
  Progress progress("searching for safe primes", shown_rounds);
  std::atomic<std::uint64_t> next_round = 0;
  std::atomic<bool> enough = false;
  std::mutex guard;
  std::multimap<std::uint64_t, Limbs> primes;
  // Every round that is begun is finished, so the first two primes are always the same two.
  parallel_for(thread_count(), [&](std::size_t /*task*/, std::size_t /*worker*/) {
    Lanes lanes(bits / 2, kernels::montgomery_kernels());
    while (!enough) {
      const std::uint64_t round = next_round++;
      for (Limbs& prime : search_round(sieve, lanes, width, seed, round)) {
        const std::lock_guard lock(guard);
        primes.emplace(round, std::move(prime));
        enough = primes.size() >= 2;
      }
      progress.advance(round + 1 < shown_rounds ? 1 : 0);
    }
  });
  const Limbs& p = primes.begin()->second;
  const Limbs& q = std::next(primes.begin())->second;
  return {p, q, multiply(p, q)};
}

}  // namespace fetool::bigint
