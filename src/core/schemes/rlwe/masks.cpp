#include "core/schemes/rlwe/masks.hpp"

#include <algorithm>

namespace fetool::rlwe {

RowMasks::RowMasks(const ring::Ring& ring, SecretBuffer<std::int64_t> r, std::size_t count)
    : ring_(ring), count_(count), factors_(by_dot_products() ? count : 1) {
  for (auto& factor : factors_) {
    factor.resize(ring.words());
    ring.evaluate(factor, r);
    for (std::size_t i = 0; i < ring.limbs(); ++i) {
      ring[i].divide_by_degree(ring.limb(factor, i));
    }
    // Coefficient j of a product is the mean of its evaluations times X^-j.
    std::ranges::rotate(r, r.begin() + 1);
    r.back() = -r.back();
  }
  if (!by_dot_products()) {
    ring.prepare(factors_[0]);
  }
}

void RowMasks::make(ring::Residues out, ring::ConstResidues public_row, std::size_t limb) const {
  const ring::ConstResidues evaluations = ring_.limb(public_row, limb);
  if (by_dot_products()) {
    for (std::size_t j = 0; j < count_; ++j) {
      out[j] = ring_[limb].dot(evaluations, ring_.limb(factors_[j], limb));
    }
    return;
  }
  const ring::Residues product = out.first(ring_.degree());
  ring_[limb].multiply(product, evaluations, ring_.limb(factors_[0], limb));
  ring_[limb].inverse_unscaled(product);
}

bool SeedMasks::serves(const Scheme& scheme, const PublicKey& key, std::size_t count) {
  const std::int64_t largest =
      std::max(scheme.mask_noise.largest_sample(), std::int64_t{1} << kernels::most_prime_bits);
  return key.small_parts && ring::ShortProduct::fits(scheme.ring.degree(), largest,
                                                     scheme.key_noise.largest_sample(), count);
}

SeedMasks::SeedMasks(const Scheme& scheme, const PublicKey& key, std::span<const std::int64_t> r,
                     std::size_t count)
    : scheme_(scheme),
      key_(key),
      count_(count),
      times_r_(r, scheme.mask_noise.largest_sample(), scheme.key_noise.largest_sample(), count) {
  const ring::Ring& ring = scheme.ring;
  const Buffer<std::uint32_t> a = expand_a(scheme, key.a_seed);
  SecretBuffer<std::uint32_t> product(ring.words());
  ring.evaluate(product, r);
  SecretBuffer<std::int64_t> centred(ring.degree());
  for (std::size_t i = 0; i < ring.limbs(); ++i) {
    const ring::Residues limb = ring.limb(product, i);
    ring[i].multiply(limb, limb, ring.limb(a, i));
    ring[i].inverse(limb);
    const std::int64_t prime = ring[i].prime();
    std::ranges::transform(limb, centred.begin(), [prime](std::int64_t residue) {
      return residue - ((prime / 2 - residue) >> 63 & prime);
    });
    times_ar_.emplace_back(centred, prime / 2, scheme.key_noise.largest_sample(), count);
  }
}

void SeedMasks::make(ring::Residues out, std::size_t stride, std::size_t first_row,
                     std::size_t rows, std::size_t worker) const {
  constexpr std::size_t together = kernels::sliding_rows;
  const ring::Ring& ring = scheme_.ring;
  const std::size_t size = round_up(round_up(rows, together) * count_, kernels::lane_group);
  SecretBuffer<std::int64_t> sums(ring.limbs() * size, 0);
  for (std::size_t done = 0; done < rows; done += together) {
    const SmallParts parts =
        key_.small_parts(first_row + done, std::min(together, rows - done), worker);
    const auto sums_of = [&](std::size_t limb) {
      return std::span(sums).subspan(limb * size + done * count_, together * count_);
    };
    times_r_.add_to(sums_of(0), parts.errors);
    for (std::size_t limb = ring.limbs(); limb-- > 0;) {
      if (limb > 0) {
        std::ranges::copy(sums_of(0), sums_of(limb).begin());
      }
      times_ar_[limb].add_to(sums_of(limb), parts.secrets);
    }
  }
  const std::size_t used = round_up(rows * count_, kernels::lane_group);
  for (std::size_t limb = 0; limb < ring.limbs(); ++limb) {
    ring[limb].reduce(out.subspan(limb * stride, used), std::span(sums).subspan(limb * size, used));
  }
}

}  // namespace fetool::rlwe
