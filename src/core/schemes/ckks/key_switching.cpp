#include "core/schemes/ckks/key_switching.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/base/parallel.hpp"
#include "core/math/ring/automorphism.hpp"
#include "core/math/ring/centred_lift.hpp"
#include "core/math/ring/primes.hpp"
#include "core/schemes/ckks/arithmetic.hpp"

namespace fetool::ckks {
namespace {

void add_limbs(const ring::Ring& ring, Polynomial& sum, const Polynomial& term) {
  for (std::size_t i = 0; i < sum.size() / ring.degree(); ++i) {
    ring[i].add(ring.limb(sum, i), ring.limb(sum, i), ring.limb(term, i));
  }
}

}  // namespace

std::size_t rotation(const Parameters& parameters, std::size_t steps) {
  return ring::power_mod(5, steps, static_cast<std::uint32_t>(2 * parameters.degree));
}

std::size_t conjugation(const Parameters& parameters) {
  return 2 * parameters.degree - 1;
}

// To relinearise, the key encrypts s^2 under s. For an automorphism f it encrypts s under
// f^-1(s), so that f is applied last, to two polynomials instead of to every digit.
SwitchingKey make_switching_key(const Context& context, const SecretKey& key, std::size_t name,
                                std::size_t limbs, const Seed& randomness) {
  const ring::Ring& ring = context.ring();
  SecretKey target = key;
  if (name != relinearisation) {
    const auto order = static_cast<std::uint32_t>(2 * ring.degree());
    ring::Automorphism(ring.degree(), ring::power_mod(name, ring.degree() - 1, order))
        .apply(target.prepared, key.prepared);
  }
  const std::size_t width = context.special_limbs();
  SwitchingKey digits(divide_up(limbs, width));
  for (std::size_t digit = 0; digit < digits.size(); ++digit) {
    SecretPolynomial plain((limbs + width) * ring.degree(), 0);
    for (std::size_t i = digit * width; i < std::min(limbs, (digit + 1) * width); ++i) {
      std::uint64_t special = 1;
      for (const std::uint32_t prime : context.parameters().special) {
        special = special * prime % ring[i].prime();
      }
      const ring::Residues limb = ring.limb(plain, i);
      std::ranges::fill(limb, static_cast<std::uint32_t>(special));
      for (int factors = name == relinearisation ? 2 : 1; factors > 0; --factors) {
        ring[i].multiply(limb, limb, ring.limb(key.prepared, i));
      }
    }
    digits[digit] =
        encrypt_sample(context, target, limbs, true, {}, plain, derive_seed(randomness, digit));
  }
  return digits;
}

Evaluator::Digits Evaluator::cut_into_digits(const Polynomial& polynomial) const {
  const ring::Ring& ring = context_.ring();
  const std::size_t limbs = polynomial.size() / ring.degree();
  const std::size_t width = context_.special_limbs();
  Digits digits(divide_up(limbs, width));
  parallel_for(digits.size(), [&](std::size_t digit, std::size_t /*worker*/) {
    const std::size_t first = digit * width;
    const std::size_t count = std::min(width, limbs - first);
    const ring::CentredLift lift(
        ring, first, std::span(polynomial).subspan(first * ring.degree(), count * ring.degree()));
    digits[digit].resize((limbs + width) * ring.degree());
    for (std::size_t i = 0; i < limbs + width; ++i) {
      const ring::PrimeRing& prime = ring[context_.prime_of(i, limbs)];
      const ring::Residues limb = ring.limb(digits[digit], i);
      if (i >= first && i < first + count) {
        std::ranges::copy(ring.limb(polynomial, i), limb.begin());
      } else {
        lift.evaluate(limb, prime);
      }
      prime.prepare(limb);
    }
  });
  return digits;
}

std::vector<Polynomial> Evaluator::switch_key(const Digits& digits, std::size_t name) const {
  const ring::Ring& ring = context_.ring();
  const SwitchingKey& key = keys_.at(name);
  const std::size_t all_limbs = digits[0].size() / ring.degree();
  const std::size_t limbs = all_limbs - context_.special_limbs();
  if (limbs > key[0].limbs) {
    throw std::logic_error("a switching key has too few limbs");
  }
  std::vector<Polynomial> parts(2);
  parallel_for(parts.size(), [&](std::size_t part, std::size_t /*worker*/) {
    parts[part].resize(digits[0].size());
    for (std::size_t i = 0; i < all_limbs; ++i) {
      const ring::Residues sum = ring.limb(parts[part], i);
      const std::size_t in_key = i < limbs ? i : i + key[0].limbs - limbs;
      for (std::size_t digit = 0; digit < digits.size(); ++digit) {
        const Polynomial& factor = part == 0 ? key[digit].body : key[digit].mask;
        ring[context_.prime_of(i, limbs)].multiply(sum, ring.limb(factor, in_key),
                                                   ring.limb(digits[digit], i),
                                                   digit == 0 ? ring::Residues{} : sum);
      }
    }
    divide_by_tail(context_, parts[part], limbs, context_.top());
  });
  return parts;
}

void Evaluator::relinearise(Ciphertext& ciphertext) const {
  if (ciphertext.parts.size() == 3) {
    const auto switched = switch_key(cut_into_digits(ciphertext.parts[2]), relinearisation);
    ciphertext.parts.pop_back();
    add_limbs(context_.ring(), ciphertext.parts[0], switched[0]);
    add_limbs(context_.ring(), ciphertext.parts[1], switched[1]);
  }
}

Ciphertext Evaluator::reduce(Ciphertext ciphertext, std::size_t primes) const {
  relinearise(ciphertext);
  rescale(context_, ciphertext, ciphertext.limbs - primes);
  return ciphertext;
}

Ciphertext Evaluator::substitute(const Ciphertext& ciphertext, const Digits& digits,
                                 std::size_t power) const {
  if (ciphertext.parts.size() != 2) {
    throw std::logic_error("a product is rotated before it is relinearised");
  }
  std::vector<Polynomial> switched = switch_key(digits, power);
  add_limbs(context_.ring(), switched[0], ciphertext.parts[0]);
  const ring::Automorphism automorphism(context_.degree(), power);
  Ciphertext result{{}, ciphertext.limbs, ciphertext.scale};
  for (const Polynomial& part : switched) {
    automorphism.apply(result.parts.emplace_back(part.size()), part);
  }
  return result;
}

Ciphertext Evaluator::rotate(const Ciphertext& ciphertext, std::size_t steps) const {
  return substitute(ciphertext, cut_into_digits(ciphertext.parts[1]),
                    rotation(context_.parameters(), steps));
}

std::vector<Ciphertext> Evaluator::rotations(const Ciphertext& ciphertext,
                                             std::size_t count) const {
  const Digits digits = count > 1 ? cut_into_digits(ciphertext.parts[1]) : Digits{};
  std::vector<Ciphertext> rotated(count);
  parallel_for(count, [&](std::size_t steps, std::size_t /*worker*/) {
    rotated[steps] = steps == 0
                         ? ciphertext
                         : substitute(ciphertext, digits, rotation(context_.parameters(), steps));
  });
  return rotated;
}

void Evaluator::sum_slots(Ciphertext& ciphertext, std::size_t stride, std::size_t span) const {
  for (std::size_t steps = stride; steps < span; steps *= 2) {
    add_multiple(context_, ciphertext, rotate(ciphertext, steps), 1);
  }
}

void Evaluator::keep_real_part(Ciphertext& ciphertext) const {
  const Ciphertext conjugate = substitute(ciphertext, cut_into_digits(ciphertext.parts[1]),
                                          conjugation(context_.parameters()));
  add_multiple(context_, ciphertext, conjugate, 1);
  ciphertext.scale *= 2;
}

}  // namespace fetool::ckks
