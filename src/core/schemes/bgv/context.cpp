#include "core/schemes/bgv/context.hpp"

#include <cmath>
#include <stdexcept>

#include "core/base/error.hpp"
#include "core/math/ring/primes.hpp"

namespace fetool::bgv {
namespace {

// Eight fractions below 1, and a half for rounding, fit 128 bits. Each errs by under 2^(30 - 124).
constexpr unsigned fraction_point = 124;
constexpr std::size_t most_limbs = 8;
constexpr unsigned most_plain_bits = 31;

}  // namespace

void check_parameters(const Parameters& parameters) {
  ring::check_ring(parameters.degree, parameters.primes);
  if (parameters.primes.size() > most_limbs) {
    throw bad_input("the modulus takes at most {} primes", most_limbs);
  }
  if (parameters.plain_bits == 0 || parameters.plain_bits > most_plain_bits) {
    throw bad_input("a plaintext has 1 to {} bits, not {}", most_plain_bits, parameters.plain_bits);
  }
  std::uint32_t product = 1;
  for (const std::uint32_t prime : parameters.primes) {
    product *= prime;
  }
  if (product % (1U << parameters.plain_bits) != 1) {
    throw bad_input("the product of the primes is not 1 modulo 2^{}", parameters.plain_bits);
  }
}

Layout::Layout(std::size_t degree, std::size_t vector_length, std::size_t part_width)
    : length(vector_length), width(part_width) {
  if (width == 0 || width > length || width > degree) {
    throw bad_input("a part of {} features does not fit vectors of {} and a ring of degree {}",
                    width, length, degree);
  }
  parts = divide_up(length, width);
  slots = degree / width;
}

double score_noise_bits(const Parameters& parameters, const Layout& layout) {
  const auto degree = static_cast<double>(parameters.degree);
  // A fresh ciphertext decrypts to t (e u + e0 + e1 s + m / t). In units of t^2, e u and e1 s each
  // have variance sigma^2 n 2/3, e0 has sigma^2, and m / t is at most 1.
  const double fresh_variance = error_sigma * error_sigma * (4 * degree / 3 + 1) + 1;
  // A score sums, over the parts, a fresh probe times a block. The block is a sum of up to slots +
  // 1 fresh ciphertexts, since re-keying leaves two. Both factors hold e and s, which at most
  // doubles the variance of their product. So the deviation is t^2 fresh_variance sqrt(n terms).
  const auto terms = static_cast<double>(2 * layout.parts * (layout.slots + 1));
  return 2 * parameters.plain_bits + std::log2(fresh_variance) + std::log2(degree * terms) / 2;
}

Context::Context(const Parameters& parameters, const Layout& layout)
    : ring_(parameters.degree, parameters.primes),
      layout_(layout),
      plain_bits_(parameters.plain_bits) {
  check_parameters(parameters);
  keep_freed_memory();
  for (std::size_t limb = 0; limb < ring_.limbs(); ++limb) {
    const std::uint32_t prime = ring_[limb].prime();
    std::uint64_t residue = 1;
    std::uint32_t low_word = 1;
    for (const std::uint32_t other : parameters.primes) {
      if (other != prime) {
        residue = residue * other % prime;
        low_word *= other;
      }
    }
    cofactors_.push_back({ring_[limb].constant(ring::inverse_mod(residue, prime)), low_word,
                          (Uint128{1} << fraction_point) / prime});
  }
}

void Context::sample_error(random::Stream& stream, std::span<std::int64_t> out) const {
  errors_.sample(stream, out);
  for (std::int64_t& error : out) {
    error <<= plain_bits_;
  }
}

void Context::reduce_centred(std::span<std::uint32_t> out, ring::Residues residues) const {
  const std::size_t run = residues.size() / ring_.limbs();
  if (out.size() > run) {
    throw std::length_error("too few residues");
  }
  for (std::size_t limb = 0; limb < ring_.limbs(); ++limb) {
    const ring::Residues part = residues.subspan(limb * run, run);
    ring_[limb].scale(part, part, cofactors_[limb].inverse);
  }
  for (std::size_t i = 0; i < out.size(); ++i) {
    std::uint32_t sum = 0;
    Uint128 multiples = Uint128{1} << (fraction_point - 1);
    for (std::size_t limb = 0; limb < cofactors_.size(); ++limb) {
      sum += residues[limb * run + i] * cofactors_[limb].low_word;
      multiples += residues[limb * run + i] * cofactors_[limb].reciprocal;
    }
    // Each multiple of q is 1 modulo t.
    sum -= static_cast<std::uint32_t>(multiples >> fraction_point);
    out[i] = sum & ((1U << plain_bits_) - 1);
  }
}

}  // namespace fetool::bgv
