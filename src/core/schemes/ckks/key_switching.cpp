#include "core/schemes/ckks/key_switching.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/base/parallel.hpp"
#include "core/math/ring/automorphism.hpp"
#include "core/math/ring/centred_lift.hpp"
#include "core/math/ring/primes.hpp"
#include "core/math/ring/sums.hpp"
#include "core/schemes/ckks/arithmetic.hpp"
#include "core/schemes/ckks/serial.hpp"

namespace fetool::ckks {
namespace {

void add_limbs(const ring::Ring& ring, Polynomial& sum, const Polynomial& term) {
  for (std::size_t i = 0; i < sum.size() / ring.degree(); ++i) {
    ring[i].add(ring.limb(sum, i), ring.limb(sum, i), ring.limb(term, i));
  }
}

// P, the product of the special primes.
std::uint32_t special_modulo(const Context& context, std::uint32_t prime) {
  std::uint64_t product = 1;
  for (const std::uint32_t special : context.parameters().special) {
    product = product * special % prime;
  }
  return static_cast<std::uint32_t>(product);
}

// Limb `index` of both parts, of which `limbs` are of the chain. The key may have more of those.
void multiply_by_key(const Context& context, const std::vector<ring::ConstResidues>& digits,
                     const SwitchingKey& key, std::size_t index, std::size_t limbs,
                     std::span<Polynomial> parts) {
  const ring::Ring& ring = context.ring();
  const std::size_t in_key = index < limbs ? index : index + key[0].limbs - limbs;
  const auto is_packed = [](const Sample& sample) { return sample.packed.has_value(); };
  Polynomial unpacked(std::ranges::any_of(key, is_packed) ? digits.size() * ring.degree() : 0);
  for (const std::size_t part : {0, 1}) {
    ring::SumOfProducts sum;
    for (std::size_t digit = 0; digit < digits.size(); ++digit) {
      const Sample& sample = key[digit];
      if (sample.packed) {
        (part == 0 ? unpack_body_limb : expand_mask_limb)(context, sample, in_key,
                                                          ring.limb(unpacked, digit));
        sum.add(digits[digit], ring.limb(unpacked, digit));
      } else {
        sum.add(digits[digit], ring.limb(part == 0 ? sample.body : sample.mask, in_key));
      }
    }
    sum.write(ring.limb(parts[part], index), ring[context.prime_of(index, limbs)]);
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
      const ring::Residues limb = ring.limb(plain, i);
      std::ranges::fill(limb, special_modulo(context, ring[i].prime()));
      for (int factors = name == relinearisation ? 2 : 1; factors > 0; --factors) {
        ring[i].multiply(limb, limb, ring.limb(key.prepared, i));
      }
    }
    digits[digit] =
        encrypt_sample(context, target, limbs, true, {}, plain, derive_seed(randomness, digit));
  }
  return digits;
}

// Limb by limb, so that the digits are made, used for every key and dropped inside the cache.
Evaluator::Parts Evaluator::switch_keys(const Polynomial& polynomial,
                                        const std::vector<std::size_t>& names) const {
  const ring::Ring& ring = context_.ring();
  const std::size_t limbs = polynomial.size() / ring.degree();
  const std::size_t width = context_.special_limbs();
  std::vector<std::optional<ring::CentredLift>> digits(divide_up(limbs, width));
  parallel_for(digits.size(), [&](std::size_t digit, std::size_t /*worker*/) {
    const auto rest = std::span(polynomial).subspan(digit * width * ring.degree());
    digits[digit].emplace(ring, digit * width,
                          rest.first(std::min(rest.size(), width * ring.degree())));
  });
  Parts switched(2 * names.size());
  for (std::size_t k = 0; k < names.size(); ++k) {
    if (limbs > keys_.at(names[k])[0].limbs) {
      throw std::logic_error("a switching key has too few limbs");
    }
    switched[2 * k].resize((limbs + width) * ring.degree());
    switched[2 * k + 1].resize((limbs + width) * ring.degree());
  }
  parallel_for(limbs + width, [&](std::size_t i, std::size_t /*worker*/) {
    const ring::PrimeRing& prime = ring[context_.prime_of(i, limbs)];
    Polynomial scratch(digits.size() * ring.degree());
    std::vector<ring::ConstResidues> factors;
    for (std::size_t digit = 0; digit < digits.size(); ++digit) {
      if (i < limbs && i / width == digit) {
        factors.push_back(ring.limb(polynomial, i));
      } else {
        digits[digit]->evaluate(ring.limb(scratch, digit), prime);
        factors.emplace_back(ring.limb(scratch, digit));
      }
    }
    for (std::size_t k = 0; k < names.size(); ++k) {
      multiply_by_key(context_, factors, keys_.at(names[k]), i, limbs,
                      std::span(switched).subspan(2 * k, 2));
    }
  });
  return switched;
}

void Evaluator::divide_product(Ciphertext& product, std::size_t limbs) const {
  const ring::Ring& ring = context_.ring();
  Parts switched = switch_keys(product.parts[2], {relinearisation});
  parallel_for(product.limbs, [&](std::size_t i, std::size_t /*worker*/) {
    const kernels::Constant special = ring[i].constant(special_modulo(context_, ring[i].prime()));
    for (const std::size_t part : {0, 1}) {
      const ring::Residues limb = ring.limb(switched[part], i);
      ring[i].scale(limb, ring.limb(product.parts[part], i), special, limb);
    }
  });
  divide_by_tail(context_, switched, limbs, product.limbs);
  product = {std::move(switched), limbs, product.scale / context_.divisor(product.limbs, limbs)};
}

void Evaluator::relinearise(Ciphertext& ciphertext) const {
  if (ciphertext.parts.size() == 3) {
    divide_product(ciphertext, ciphertext.limbs);
  }
}

Ciphertext Evaluator::reduce(Ciphertext ciphertext, std::size_t primes) const {
  if (ciphertext.parts.size() == 3) {
    divide_product(ciphertext, ciphertext.limbs - primes);
  } else {
    rescale(context_, ciphertext, ciphertext.limbs - primes);
  }
  return ciphertext;
}

std::vector<Ciphertext> Evaluator::substitute(const Ciphertext& ciphertext,
                                              const std::vector<std::size_t>& powers) const {
  if (ciphertext.parts.size() != 2) {
    throw std::logic_error("a product is rotated before it is relinearised");
  }
  Parts switched = switch_keys(ciphertext.parts[1], powers);
  std::vector<Ciphertext> results(powers.size(), {Parts(2), ciphertext.limbs, ciphertext.scale});
  parallel_for(powers.size(), [&](std::size_t index, std::size_t /*worker*/) {
    const auto own = std::span(switched).subspan(2 * index, 2);
    divide_by_tail(context_, own, ciphertext.limbs, ciphertext.limbs);
    add_limbs(context_.ring(), own[0], ciphertext.parts[0]);
    const ring::Automorphism automorphism(context_.degree(), powers[index]);
    parallel_for(own.size(), [&](std::size_t part, std::size_t /*worker*/) {
      const Polynomial unmoved = std::move(own[part]);
      results[index].parts[part].resize(unmoved.size());
      automorphism.apply(results[index].parts[part], unmoved);
    });
  });
  return results;
}

Ciphertext Evaluator::rotate(const Ciphertext& ciphertext, std::size_t steps) const {
  return std::move(substitute(ciphertext, {rotation(context_.parameters(), steps)})[0]);
}

std::vector<Ciphertext> Evaluator::rotations(const Ciphertext& ciphertext,
                                             std::size_t count) const {
  std::vector<std::size_t> powers;
  for (std::size_t steps = 1; steps < count; ++steps) {
    powers.push_back(rotation(context_.parameters(), steps));
  }
  auto rotated = powers.empty() ? std::vector<Ciphertext>() : substitute(ciphertext, powers);
  rotated.insert(rotated.begin(), ciphertext);
  return rotated;
}

void Evaluator::sum_slots(Ciphertext& ciphertext, std::size_t stride, std::size_t span) const {
  for (std::size_t steps = stride; steps < span; steps *= 2) {
    add_multiple(context_, ciphertext, rotate(ciphertext, steps), 1);
  }
}

void Evaluator::keep_real_part(Ciphertext& ciphertext) const {
  add_multiple(context_, ciphertext,
               substitute(ciphertext, {conjugation(context_.parameters())})[0], 1);
  ciphertext.scale *= 2;
}

}  // namespace fetool::ckks
