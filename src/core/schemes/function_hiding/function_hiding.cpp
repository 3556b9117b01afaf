#include "core/schemes/function_hiding/function_hiding.hpp"

#include <stdexcept>

#include "core/base/parallel.hpp"
#include "core/math/pairing/staged_logarithm.hpp"

namespace fetool::function_hiding {

using pairing::Scalar;
using pairing::Scalars;

namespace {

constexpr std::uint16_t basis_purpose = 1;

}  // namespace

MasterKey::MasterKey(const pairing::Curve& curve, std::size_t length, const Seed& seed)
    : curve_(&curve),
      rows_(length + 2),
      inverse_diagonal_(length + 2),
      determinant_{curve.scalar(1)} {
  // A zero on the diagonal has a chance below 2^-240.
  parallel_for(rows_.size(), [&](std::size_t i, std::size_t /*worker*/) {
    rows_[i] = curve.expand(seed, basis_purpose, i, rows_.size());
    inverse_diagonal_[i] = rows_[i][i].inverse();
  });
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    determinant_[0] = determinant_[0] * rows_[i][i];
  }
}

Scalars MasterKey::extend(std::span<const std::int64_t> values, std::int64_t tag) const {
  if (values.size() + 2 != rows_.size()) {
    throw std::invalid_argument("function-hiding: a vector of the wrong length");
  }
  Scalars out = curve_->fresh_scalars(1);
  for (const std::int64_t value : values) {
    out.push_back(out[0] * curve_->scalar(value));
  }
  out.push_back(out[0] * curve_->scalar(tag));
  out.push_back(out[0] * curve_->scalar(1 - tag));
  return out;
}

Ciphertext MasterKey::encrypt(std::span<const std::int64_t> x) const {
  Scalars exponents = extend(x, 1);
  const std::span<Scalar> v = std::span(exponents).subspan(1);
  // Solves L z = v and then U c = z, in place.
  for (std::size_t i = 0; i < v.size(); ++i) {
    v[i] = v[i] * determinant_[0];
    for (std::size_t j = 0; j < i; ++j) {
      v[i] = v[i] - rows_[i][j] * v[j];
    }
  }
  for (std::size_t i = v.size(); i-- > 0;) {
    for (std::size_t j = i + 1; j < v.size(); ++j) {
      v[i] = v[i] - rows_[i][j] * v[j];
    }
    v[i] = v[i] * inverse_diagonal_[i];
  }
  return curve_->g1().lift(exponents);
}

FunctionKey MasterKey::derive_key(std::span<const std::int64_t> y) const {
  Scalars exponents = extend(y, 0);
  exponents[0] = exponents[0] * determinant_[0];
  const std::span<Scalar> v = std::span(exponents).subspan(1);
  // Multiplies by L and then by U, in place.
  for (std::size_t i = 0; i < v.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      v[j] = v[j] + v[i] * rows_[i][j];
    }
  }
  for (std::size_t i = v.size(); i-- > 0;) {
    for (std::size_t j = i + 1; j < v.size(); ++j) {
      v[j] = v[j] + v[i] * rows_[i][j];
    }
    v[i] = v[i] * rows_[i][i];
  }
  return curve_->g2().lift(exponents);
}

std::optional<std::int64_t> decrypt(const pairing::Curve& curve, const FunctionKey& key,
                                    const Ciphertext& ciphertext, std::int64_t bound,
                                    std::int64_t stride) {
  return decrypt_each(curve, key, {&ciphertext, 1}, bound, stride).front();
}

std::vector<std::optional<std::int64_t>> decrypt_each(const pairing::Curve& curve,
                                                      const FunctionKey& key,
                                                      std::span<const Ciphertext> ciphertexts,
                                                      std::int64_t bound, std::int64_t stride) {
  Ciphertext rows;
  rows.reserve(ciphertexts.size() * key.size());
  for (const Ciphertext& ciphertext : ciphertexts) {
    if (ciphertext.size() != key.size() || key.empty()) {
      throw std::invalid_argument("function-hiding: a ciphertext of the wrong length");
    }
    rows.insert(rows.end(), ciphertext.begin() + 1, ciphertext.end());
  }
  const auto powers = curve.pair_rows(rows, std::span(key).subspan(1));
  std::vector<std::optional<std::int64_t>> results;
  for (std::size_t row = 0; row < powers.size(); ++row) {
    const pairing::StagedLogarithm logarithm(curve, curve.pair(ciphertexts[row][0], key[0]), bound,
                                             stride);
    results.push_back(logarithm.find(powers[row]));
  }
  return results;
}

}  // namespace fetool::function_hiding
