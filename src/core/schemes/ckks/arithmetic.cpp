#include "core/schemes/ckks/arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/base/parallel.hpp"
#include "core/math/ring/centred_lift.hpp"
#include "core/math/ring/primes.hpp"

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
  for (std::size_t i = 0; i < sum.limbs; ++i) {
    const kernels::Constant factor = nearest_residue(ring[i], weight * sum.scale / term.scale);
    for (std::size_t part = 0; part < term.parts.size(); ++part) {
      const ring::Residues limb = ring.limb(sum.parts[part], i);
      ring[i].scale(limb, ring.limb(term.parts[part], i), factor, limb);
    }
  }
}

void add_constant(const Context& context, Ciphertext& sum, double value) {
  const ring::Ring& ring = context.ring();
  Polynomial constant(ring.degree());
  for (std::size_t i = 0; i < sum.limbs; ++i) {
    std::ranges::fill(constant, nearest_residue(ring[i], value * sum.scale).value);
    ring[i].add(ring.limb(sum.parts[0], i), ring.limb(sum.parts[0], i), constant);
  }
}

void add_product(const Context& context, Ciphertext& sum, const CiphertextView& a,
                 const CiphertextView& b) {
  if (!same_scale(sum.scale, a.scale * b.scale)) {
    throw std::logic_error("a product is added at another scale");
  }
  require_limbs(context, a.parts[0], sum.limbs);
  require_limbs(context, b.parts[0], sum.limbs);
  pad_parts(sum, 3);
  const ring::Ring& ring = context.ring();
  Polynomial factor(ring.degree());
  for (std::size_t i = 0; i < sum.limbs; ++i) {
    for (std::size_t of_b = 0; of_b < 2; ++of_b) {
      ring[i].scale(factor, ring.limb(b.parts[of_b], i), ring[i].modulus().two_to_32);
      for (std::size_t of_a = 0; of_a < 2; ++of_a) {
        const ring::Residues limb = ring.limb(sum.parts[of_a + of_b], i);
        ring[i].multiply(limb, ring.limb(a.parts[of_a], i), factor, limb);
      }
    }
  }
}

Ciphertext multiply(const Context& context, const Ciphertext& a, const Ciphertext& b) {
  Ciphertext product = make_zero(context, std::min(a.limbs, b.limbs), a.scale * b.scale);
  add_product(context, product, view_of(a), view_of(b));
  return product;
}

Ciphertext multiply_plain(const Context& context, const CiphertextView& ciphertext,
                          std::span<const Slot> slots, std::size_t limbs, double scale) {
  require_limbs(context, ciphertext.parts[0], limbs);
  const ring::Ring& ring = context.ring();
  Polynomial plain = context.encode(slots, scale / ciphertext.scale, limbs);
  Ciphertext product{{}, limbs, scale};
  product.parts.emplace_back(plain.size());
  product.parts.emplace_back(plain.size());
  for (std::size_t i = 0; i < limbs; ++i) {
    ring[i].prepare(ring.limb(plain, i));
    for (std::size_t part = 0; part < 2; ++part) {
      ring[i].multiply(ring.limb(product.parts[part], i), ring.limb(ciphertext.parts[part], i),
                       ring.limb(plain, i));
    }
  }
  return product;
}

void divide_by_tail(const Context& context, Polynomial& polynomial, std::size_t limbs,
                    std::size_t first) {
  const ring::Ring& ring = context.ring();
  const ring::CentredLift remainder(ring, first,
                                    std::span(polynomial).subspan(limbs * ring.degree()));
  polynomial.resize(limbs * ring.degree());
  Polynomial reduced(ring.degree());
  for (std::size_t i = 0; i < limbs; ++i) {
    const ring::Residues limb = ring.limb(polynomial, i);
    remainder.evaluate(reduced, ring[i]);
    ring[i].subtract(limb, limb, reduced);
    const std::uint32_t inverse = ring::inverse_mod(remainder.modulus_in(ring[i]), ring[i].prime());
    ring[i].scale(limb, limb, ring[i].constant(inverse));
  }
}

void rescale(const Context& context, Ciphertext& ciphertext, std::size_t limbs) {
  if (limbs == 0 || limbs >= ciphertext.limbs) {
    throw std::logic_error("rescaling must drop some primes, and keep some");
  }
  parallel_for(ciphertext.parts.size(), [&](std::size_t part, std::size_t /*worker*/) {
    divide_by_tail(context, ciphertext.parts[part], limbs, limbs);
  });
  ciphertext.scale /= context.divisor(ciphertext.limbs, limbs);
  ciphertext.limbs = limbs;
}

}  // namespace fetool::ckks
