#pragma once

#include "core/schemes/paillier_ipfe/scheme.hpp"

// What is expanded from a stored seed. It is part of the file formats.
namespace fetool::paillier_ipfe {

// A pad is 128 bits longer than N, and so uniform modulo N. A short one would leave a round that
// lacks a client open modulo the common divisor of that client's weights.
inline std::size_t pad_limbs(const Parameters& parameters) {
  return parameters.modulus_limbs() + 2;
}

// The Gaussian's sigma is 2 to this power, which is more than sqrt(128) * N^(5/2).
constexpr std::size_t sigma_bits(std::size_t modulus_bits) {
  return 5 * modulus_bits / 2 + 4;
}

// No secret reaches 16 sigma, and it has a sign.
constexpr std::size_t secret_bits(std::size_t modulus_bits) {
  return sigma_bits(modulus_bits) + 5;
}

// A client's s_j, each in two's complement of key_limbs() limbs.
Limbs expand_secrets(const Parameters& parameters, const MasterKey& master, std::size_t client);

}  // namespace fetool::paillier_ipfe
