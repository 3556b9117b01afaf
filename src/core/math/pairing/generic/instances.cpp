// The one place where the templates of this folder meet the curves.
#include <stdexcept>

#include "core/math/pairing/curve.hpp"
#include "core/math/pairing/generic/group_of.hpp"
#include "core/math/pairing/generic/parts.hpp"
#include "core/math/pairing/generic/shared_loop.hpp"

namespace fetool::pairing {

namespace {

template <class C>
class CurveOf final : public Curve {
 public:
  std::string_view name() const override { return C::name; }
  int security_bits() const override { return C::security_bits; }
  const Modulus<4>& order() const override { return C::order; }
  const Group<G1>& g1() const override { return g1_; }
  const Group<G2>& g2() const override { return g2_; }

  Gt pair(std::span<const G1> ps, std::span<const G2> qs) const override {
    if (ps.size() != qs.size()) {
      throw std::invalid_argument("pair: unequal numbers of points");
    }
    // Each share repeats the squarings, which cost about as much as one more pair.
    constexpr std::size_t least_share = 8;
    const std::size_t shares = std::clamp<std::size_t>(ps.size() / least_share, 1, thread_count());
    std::vector<Fp12<C>> loops(shares);
    parallel_for(shares, [&](std::size_t share, std::size_t /*worker*/) {
      const std::size_t first = ps.size() * share / shares;
      const std::size_t count = ps.size() * (share + 1) / shares - first;
      loops[share] = miller_loop<C>(affine_from_elements<Fp<C>>(ps.subspan(first, count)),
                                    affine_from_elements<Fp2<C>>(qs.subspan(first, count)));
    });
    for (std::size_t share = 1; share < shares; ++share) {
      loops[0] = loops[0] * loops[share];
    }
    return to_element<Gt>(final_exponentiation(loops[0]));
  }

  Points<Gt> pair_rows(std::span<const G1> rows, std::span<const G2> qs) const override {
    if (qs.empty() || rows.size() % qs.size() != 0) {
      throw std::invalid_argument("pair_rows: a row is not whole");
    }
    Points<Gt> values(rows.size() / qs.size());
    // Scaling a step's lines takes an inversion, which few points in all do not repay.
    if (values.size() < 3 || rows.size() < 36) {
      for (std::size_t row = 0; row < values.size(); ++row) {
        values[row] = pair(rows.subspan(row * qs.size(), qs.size()), qs);
      }
      return values;
    }
    SecretBuffer<Point<Fp<C>>> points(rows.size());
    std::ranges::transform(rows, points.begin(), from_element<Point<Fp<C>>, G1>);
    const auto loops = with_best_lanes<C>(qs.size(), [&]<class Wide>() {
      return shared_loops<C, Wide>(points, affine_from_elements<Fp2<C>>(qs));
    });
    std::ranges::transform(loops, values.begin(), [](const Fp12<C>& loop) {
      return to_element<Gt>(final_exponentiation(loop));
    });
    return values;
  }

  // A fingerprint is part of the first of a product's twelve coefficients. The offset's odd powers
  // of w, and only those, change sign in its inverse.
  std::vector<std::array<std::uint64_t, 2>> fingerprints_around(
      const Gt& centre, std::span<const Gt> offsets) const override {
    const Fp12<C> f = open(centre);
    std::vector<Factor<C>> partners;
    partners.reserve(6);
    for (std::size_t k = 0; k < 6; ++k) {
      partners.emplace_back(k == 0 ? f.at(0) : f.at(6 - k).times_xi());
    }
    std::vector<std::array<std::uint64_t, 2>> found;
    for (const Gt& offset : offsets) {
      const Fp12<C> g = open(offset);
      const auto half = [&](const Fp6<C>& part, std::size_t k) {
        const Factor<C>* const by = &partners[k];
        return Fp<C>::template dot<6>(
            {&part.c0.c0, &part.c0.c1, &part.c1.c0, &part.c1.c1, &part.c2.c0, &part.c2.c1},
            {&by[0].value.c0, &by[0].beta_c1, &by[2].value.c0, &by[2].beta_c1, &by[4].value.c0,
             &by[4].beta_c1});
      };
      const Fp<C> even = half(g.c0, 0);
      const Fp<C> odd = half(g.c1, 1);
      found.push_back({(even + odd).limbs[0], (even - odd).limbs[0]});
    }
    return found;
  }

  Gt multiply(const Gt& a, const Gt& b) const override { return to_element<Gt>(open(a) * open(b)); }

  Gt power(const Gt& base, std::int64_t exponent) const override {
    if (exponent == 0) {
      return to_element<Gt>(Fp12<C>::one());
    }
    const SignedDigits digits(static_cast<Uint128>(exponent < 0 ? -Int128{exponent} : exponent));
    const Fp12<C> result = cyclotomic_power(open(base), digits);
    return to_element<Gt>(exponent < 0 ? result.conjugate() : result);
  }

  Bytes encode(const Gt& value) const override {
    constexpr std::size_t size = Fp<C>::encoded_size;
    const Fp12<C> f = open(value);
    Bytes out(12 * size);
    for (std::size_t k = 0; k < 6; ++k) {
      f.at(k).c0.write(&out[2 * k * size]);
      f.at(k).c1.write(&out[(2 * k + 1) * size]);
    }
    return out;
  }

  std::vector<Part> parts() const override { return parts_of<C>(); }

 private:
  static Fp12<C> open(const Gt& value) { return from_element<Fp12<C>>(value); }

  GroupOf<Fp<C>, G1> g1_;
  GroupOf<Fp2<C>, G2> g2_;
};

std::array<const Curve*, 2> all_curves() {
  static const CurveOf<Bls12Curve381> bls;
  static const CurveOf<FentecCurve254> bn;
  return {&bls, &bn};
}

}  // namespace

std::vector<std::string> curve_names() {
  std::vector<std::string> names;
  for (const Curve* curve : all_curves()) {
    names.emplace_back(curve->name());
  }
  return names;
}

const Curve* find_curve(std::string_view name) {
  follow_active_isa();
  for (const Curve* curve : all_curves()) {
    if (curve->name() == name) {
      return curve;
    }
  }
  return nullptr;
}

}  // namespace fetool::pairing
