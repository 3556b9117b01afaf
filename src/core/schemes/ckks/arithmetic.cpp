#include "core/schemes/ckks/arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/base/parallel.hpp"
#include "core/math/ring/centred_lift.hpp"
#include "core/math/ring/primes.hpp"
#include "core/math/ring/sums.hpp"

namespace fetool::ckks {
namespace {

// The integer nearest to a public value of any size.
kernels::Constant nearest_residue(const ring::PrimeRing& ring, double value) {
  const double prime = ring.prime();
  return ring.constant(static_cast<std::uint64_t>(std::fmod(std::round(value), prime) + prime));
}

void require_limbs(const Context& context, ring::ConstResidues part, std::size_t limbs) {
  if (part.size() < limbs * context.degree()) {
    throw std::logic_error("a ciphertext has run out of levels");
  }
}

void pad_parts(Ciphertext& ciphertext, std::size_t parts) {
  while (ciphertext.parts.size() < parts) {
    ciphertext.parts.emplace_back(ciphertext.parts[0].size(), 0);
  }
}

Ciphertext make_blank(const Context& context, std::size_t parts, std::size_t limbs, double scale) {
  Ciphertext blank{std::vector<Polynomial>(parts), limbs, scale};
  for (Polynomial& part : blank.parts) {
    part.resize(limbs * context.degree());
  }
  return blank;
}

bool same_scale(double a, double b) {
  return std::abs(a - b) <= a * 0x1p-44;
}

}  // namespace

CiphertextView view_of(const Ciphertext& ciphertext) {
  if (ciphertext.parts.size() != 2) {
    throw std::logic_error("a product was not relinearised");
  }
  return {{ciphertext.parts[0], ciphertext.parts[1]}, ciphertext.scale};
}

Ciphertext make_zero(const Context& context, std::size_t limbs, double scale) {
  Ciphertext zero{{}, limbs, scale};
  zero.parts.emplace_back(limbs * context.degree(), 0);
  pad_parts(zero, 2);
  return zero;
}

void add_multiple(const Context& context, Ciphertext& sum, const Ciphertext& term, double weight) {
  if (!same_scale(sum.scale, term.scale) && sum.scale < term.scale * 0x1p20) {
    throw std::logic_error("a sum of ciphertexts at different scales");
  }
  require_limbs(context, term.parts[0], sum.limbs);
  pad_parts(sum, term.parts.size());
  const ring::Ring& ring = context.ring();
  parallel_for(sum.limbs, [&](std::size_t i, std::size_t /*worker*/) {
    const kernels::Constant factor = nearest_residue(ring[i], weight * sum.scale / term.scale);
    for (std::size_t part = 0; part < term.parts.size(); ++part) {
      const ring::Residues limb = ring.limb(sum.parts[part], i);
      ring[i].scale(limb, ring.limb(term.parts[part], i), factor, limb);
    }
  });
}

void add_constant(const Context& context, Ciphertext& sum, double value) {
  const ring::Ring& ring = context.ring();
  Polynomial constant(ring.degree());
  for (std::size_t i = 0; i < sum.limbs; ++i) {
    std::ranges::fill(constant, nearest_residue(ring[i], value * sum.scale).value);
    ring[i].add(ring.limb(sum.parts[0], i), ring.limb(sum.parts[0], i), constant);
  }
}

Ciphertext combine(const Context& context, std::span<const CiphertextView> terms,
                   std::span<const double> weights, std::size_t limbs, double scale) {
  const ring::Ring& ring = context.ring();
  Ciphertext result = make_blank(context, 2, limbs, scale);
  parallel_for(limbs, [&](std::size_t i, std::size_t /*worker*/) {
    std::array<ring::SumOfMultiples, 2> sums;
    for (std::size_t k = 0; k < terms.size(); ++k) {
      require_limbs(context, terms[k].parts[0], limbs);
      const auto weight = nearest_residue(ring[i], weights[k] * scale / terms[k].scale);
      sums[0].add(ring.limb(terms[k].parts[0], i), weight.value);
      sums[1].add(ring.limb(terms[k].parts[1], i), weight.value);
    }
    sums[0].write(ring.limb(result.parts[0], i), ring[i]);
    sums[1].write(ring.limb(result.parts[1], i), ring[i]);
  });
  return result;
}

Ciphertext inner_product(const Context& context, std::span<const CiphertextView> a,
                         std::span<const CiphertextView> b, std::size_t limbs) {
  Ciphertext result = make_blank(context, 3, limbs, a[0].scale * b[0].scale);
  for (std::size_t k = 0; k < a.size(); ++k) {
    if (!same_scale(result.scale, a[k].scale * b[k].scale)) {
      throw std::logic_error("products are added at different scales");
    }
    require_limbs(context, a[k].parts[0], limbs);
    require_limbs(context, b[k].parts[0], limbs);
  }
  // Few enough terms at a time that each factor is still in the cache for its second use, and that
  // the processor can follow every stream.
  constexpr std::size_t terms_at_once = 2;
  const ring::Ring& ring = context.ring();
  const Polynomial ones(ring.degree(), 1);
  parallel_for(limbs, [&](std::size_t i, std::size_t /*worker*/) {
    for (std::size_t first = 0; first < a.size(); first += terms_at_once) {
      std::array<ring::SumOfProducts, 3> sums;
      for (std::size_t k = first; k < std::min(a.size(), first + terms_at_once); ++k) {
        for (const auto& [of_a, of_b] : {std::pair{0, 0}, {0, 1}, {1, 0}, {1, 1}}) {
          sums[of_a + of_b].add(ring.limb(a[k].parts[of_a], i), ring.limb(b[k].parts[of_b], i));
        }
      }
      for (const std::size_t part : {1, 0, 2}) {
        if (first > 0) {
          sums[part].add(ring.limb(result.parts[part], i), ones);
        }
        sums[part].write(ring.limb(result.parts[part], i), ring[i]);
      }
    }
  });
  return result;
}

Ciphertext multiply(const Context& context, const Ciphertext& a, const Ciphertext& b) {
  return inner_product(context, std::array{view_of(a)}, std::array{view_of(b)},
                       std::min(a.limbs, b.limbs));
}

Ciphertext multiply_plain(const Context& context, const CiphertextView& ciphertext,
                          std::span<const Slot> slots, std::size_t limbs, double scale) {
  require_limbs(context, ciphertext.parts[0], limbs);
  const ring::Ring& ring = context.ring();
  Polynomial plain = context.encode(slots, scale / ciphertext.scale, limbs);
  Ciphertext product = make_blank(context, 2, limbs, scale);
  for (std::size_t i = 0; i < limbs; ++i) {
    ring[i].prepare(ring.limb(plain, i));
    for (std::size_t part = 0; part < 2; ++part) {
      ring[i].multiply(ring.limb(product.parts[part], i), ring.limb(ciphertext.parts[part], i),
                       ring.limb(plain, i));
    }
  }
  return product;
}

void divide_by_tail(const Context& context, std::span<Polynomial> polynomials, std::size_t limbs,
                    std::size_t chain_limbs) {
  if (limbs == 0 || limbs > chain_limbs) {
    throw std::logic_error("a ciphertext has run out of levels");
  }
  const ring::Ring& ring = context.ring();
  std::vector<std::size_t> tail;
  for (std::size_t i = limbs; i < polynomials.front().size() / ring.degree(); ++i) {
    tail.push_back(context.prime_of(i, chain_limbs));
  }
  const auto divide = [&](std::size_t index, std::size_t /*worker*/) {
    Polynomial& polynomial = polynomials[index];
    const ring::CentredLift remainder(ring, tail,
                                      std::span(polynomial).subspan(limbs * ring.degree()));
    polynomial.resize(limbs * ring.degree());
    parallel_for(limbs, [&](std::size_t i, std::size_t /*worker*/) {
      const ring::Residues limb = ring.limb(polynomial, i);
      Polynomial reduced(ring.degree());
      remainder.evaluate(reduced, ring[i]);
      const std::uint32_t prime = ring[i].prime();
      const std::uint32_t inverse = ring::inverse_mod(remainder.modulus_in(ring[i]), prime);
      ring::SumOfMultiples quotient;
      quotient.add(limb, inverse);
      quotient.add(reduced, prime - inverse);
      quotient.write(limb, ring[i]);
    });
  };
  // A polynomial for each thread where there are enough, and otherwise a limb.
  if (polynomials.size() >= thread_count()) {
    parallel_for(polynomials.size(), divide);
    return;
  }
  for (std::size_t index = 0; index < polynomials.size(); ++index) {
    divide(index, 0);
  }
}

void rescale(const Context& context, Ciphertext& ciphertext, std::size_t limbs) {
  if (limbs == 0 || limbs >= ciphertext.limbs) {
    throw std::logic_error("rescaling must drop some primes, and keep some");
  }
  divide_by_tail(context, ciphertext.parts, limbs, ciphertext.limbs);
  ciphertext.scale /= context.divisor(ciphertext.limbs, limbs);
  ciphertext.limbs = limbs;
}

}  // namespace fetool::ckks
