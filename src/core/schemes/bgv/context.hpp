#pragma once

#include <vector>

#include "core/math/ring/ring.hpp"
#include "core/random/gaussian.hpp"

// The scheme of Brakerski, Gentry and Vaikuntanathan, for one level of products, with the secret
// key shared between two holders. A ciphertext (c0, c1) has c0 + c1 s = m + t e modulo q.
//
// Polynomials are modulo X^n + 1. The secret s is uniform on -1, 0 and 1, so each coefficient has
// variance 2/3. A coefficient of a product is a sum of n products, so for independent factors with
// mean 0 it has n times the product of their variances. Every noise figure here follows from that.
namespace fetool::bgv {

// The deviation of an error, as math/ring/README.md takes it.
constexpr double error_sigma = 3.2;

// The ring of a setup and its plaintext modulus, as they are stored.
struct Parameters {
  std::size_t degree;
  std::vector<std::uint32_t> primes;  // Their product q is 1 modulo t.
  unsigned plain_bits;                // t = 2^plain_bits
};

// Bad input, with the reason, unless a Context can be made of these.
void check_parameters(const Parameters& parameters);

// How vectors lie in polynomials. A vector is cut into parts of `width` features, and part k of
// `slots` templates fills polynomial k of a block. Part k of a probe is the sum of x_j X^-j, so the
// sum of the products has a template's score at coefficient slot * width. The two packings of
// the Monchi paper's section 3.4 are a width of the whole length, and of 1.
struct Layout {
  Layout(std::size_t degree, std::size_t vector_length, std::size_t part_width);

  std::size_t length;
  std::size_t width;
  std::size_t parts;
  std::size_t slots;
};

// log2 of the deviation of c0 + c1 s + c2 s^2 in a score, for the noisiest block there can be: one
// that was filled a template at a time.
double score_noise_bits(const Parameters& parameters, const Layout& layout);

// The public tables that go with a ring and a layout. Keys and bundles are made for one of these.
class Context {
 public:
  Context(const Parameters& parameters, const Layout& layout);

  const ring::Ring& ring() const { return ring_; }
  const Layout& layout() const { return layout_; }
  unsigned plain_bits() const { return plain_bits_; }

  // t times a fresh error: a deviation of 3.2 t, which is below 2^33.
  void sample_error(random::Stream& stream, std::span<std::int64_t> out) const;

  // Centres each number modulo q, and reduces it modulo t, in constant time. `residues` has an
  // equal run for each limb, of which the first out.size() count, and is overwritten.
  // Results are from 0 to t - 1. A number within q / 2^90 of q / 2 may be centred to the other
  // side.
  void reduce_centred(std::span<std::uint32_t> out, ring::Residues residues) const;

 private:
  // With y = residue * inverse, a number is the sum of y q / p, less a multiple of q.
  struct Cofactor {
    kernels::Constant inverse;  // Of q / p, modulo p.
    std::uint32_t low_word;     // q / p, modulo 2^32.
    Uint128 reciprocal;         // 1 / p, in fixed point.
  };

  ring::Ring ring_;
  Layout layout_;
  unsigned plain_bits_;
  random::Gaussian errors_{error_sigma};
  std::vector<Cofactor> cofactors_;
};

}  // namespace fetool::bgv
