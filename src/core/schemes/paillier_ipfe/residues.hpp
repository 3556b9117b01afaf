#pragma once

#include "core/base/bytes.hpp"
#include "core/format/json.hpp"
#include "core/math/bigint/limbs.hpp"

namespace fetool::paillier {

// The size of N in a setup's parameters, checked.
std::size_t modulus_bits_of(const Json& params);

// Numbers of both Paillier schemes, from a file. One that is out of range is damage.
bigint::Limbs read_limbs(ByteReader& in, std::size_t count);
bigint::Limbs read_modulus(ByteReader& in, std::size_t bits);
// Residues modulo N^2, each as two digits in base N.
bigint::Limbs read_residues(ByteReader& in, std::size_t count, bigint::LimbView n);

}  // namespace fetool::paillier
