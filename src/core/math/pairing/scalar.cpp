#include "core/math/pairing/scalar.hpp"

#include "core/math/pairing/generic/montgomery.hpp"

namespace fetool::pairing {

Scalar::Scalar(const Modulus<4>& order, std::int64_t value) : order_(&order) {
  const auto word = static_cast<std::uint64_t>(value);
  const Mask negative = mask_of_bit(word >> 63);
  const auto size = multiply_modulo(order.r_squared, {(word ^ negative) - negative}, order);
  limbs_ = choose(negative, subtract_modulo({}, size, order.prime), size);
}

Scalar::Scalar(const Modulus<4>& order, random::Stream& stream) : order_(&order) {
  SecretArray<64> bytes;
  stream.fill(bytes);
  limbs_ = reduce_wide(bytes, order);
}

Scalar Scalar::operator+(const Scalar& other) const {
  return {order_, add_modulo(limbs_, other.limbs_, order_->prime)};
}

Scalar Scalar::operator-(const Scalar& other) const {
  return {order_, subtract_modulo(limbs_, other.limbs_, order_->prime)};
}

Scalar Scalar::operator*(const Scalar& other) const {
  return {order_, multiply_modulo(limbs_, other.limbs_, *order_)};
}

Scalar Scalar::inverse() const {
  return inverse_modulo(*this, order_->prime, Scalar(order_, order_->one));
}

Limbs<4> Scalar::number() const {
  return multiply_modulo(limbs_, {1}, *order_);
}

}  // namespace fetool::pairing
