#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "core/math/pairing/group.hpp"

namespace fetool::pairing {

// One step of the pairing, for benchmarks. `run` repeats it on fixed operands, and `is_right`
// checks what the last run gave against another way to compute it.
struct Part {
  std::string name;
  std::function<void()> run;
  std::function<bool()> is_right;
  bool is_brief = true;  // Too quick to time in one run.
};

// Three groups of prime order r and the optimal ate pairing e: G1 x G2 -> Gt. The arithmetic in
// generic/ is compiled once for each curve, behind this interface.
class Curve {
 public:
  virtual ~Curve() = default;

  virtual std::string_view name() const = 0;
  // The curve's nominal level, against classical attacks.
  virtual int security_bits() const = 0;

  virtual const Modulus<4>& order() const = 0;
  Scalar scalar(std::int64_t value) const { return {order(), value}; }
  // Uniform, from random::Stream(seed, purpose, index).
  Scalars expand(const Seed& seed, std::uint16_t purpose, std::uint64_t index,
                 std::size_t count) const;
  Scalars fresh_scalars(std::size_t count) const;

  virtual const Group<G1>& g1() const = 0;
  virtual const Group<G2>& g2() const = 0;

  // The product of e(ps[i], qs[i]), with one final exponentiation, in constant time. On BLS12-381
  // e is the cube of the textbook pairing, as it is in blst.
  virtual Gt pair(std::span<const G1> ps, std::span<const G2> qs) const = 0;
  Gt pair(const G1& p, const G2& q) const { return pair({&p, 1}, {&q, 1}); }
  // That product for each row of qs.size() points. A row among many takes half as long.
  virtual Points<Gt> pair_rows(std::span<const G1> rows, std::span<const G2> qs) const = 0;

  virtual Gt multiply(const Gt& a, const Gt& b) const = 0;
  // Time depends on the exponent.
  virtual Gt power(const Gt& base, std::int64_t exponent) const = 0;
  // For each offset, the fingerprints of centre * offset and of centre / offset, at a tenth of the
  // cost of one product.
  virtual std::vector<std::array<std::uint64_t, 2>> fingerprints_around(
      const Gt& centre, std::span<const Gt> offsets) const = 0;
  // The coefficients of 1, w, ..., w^5, each as two big-endian numbers c0 and c1.
  virtual Bytes encode(const Gt& value) const = 0;

  virtual std::vector<Part> parts() const = 0;
};

inline bool operator==(const Gt& a, const Gt& b) {
  return a.words == b.words;
}

// 64 bits that tell most elements apart, and that an element shares with its inverse.
inline std::uint64_t fingerprint(const Gt& value) {
  return value.words[0];
}

// The default comes first.
std::vector<std::string> curve_names();
// Null for an unknown name. From this call on, arithmetic follows the present
// kernels::active_isa().
const Curve* find_curve(std::string_view name);

}  // namespace fetool::pairing
