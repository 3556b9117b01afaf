#pragma once

#include "core/base/bytes.hpp"
#include "core/math/bigint/limbs.hpp"
#include "core/workflows/common/workflow.hpp"

// What `paillier` and `ltp` share: the size of the modulus N, and big integers in files.
namespace fetool::paillier {

constexpr std::string_view default_preset = "3072";

std::size_t modulus_bits_of(const Json& params);
// Adds the size and its security, and a warning if it is weak.
void describe_modulus(std::size_t bits, Description& description);

bigint::Limbs read_limbs(ByteReader& in, std::size_t count);
// An N that is even or short is damage.
bigint::Limbs read_modulus(ByteReader& in, std::size_t bits);
// `count` limbs of residues modulo N^2. One that is out of range is damage.
bigint::Limbs read_residues(ByteReader& in, std::size_t count, bigint::LimbView n);

}  // namespace fetool::paillier
