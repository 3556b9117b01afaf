#include "core/schemes/paillier_ipfe/residues.hpp"

#include "core/base/error.hpp"

namespace fetool::paillier {

std::size_t modulus_bits_of(const Json& params) {
  const std::int64_t bits = integer_field(params, "modulus_bits", 2048, 4096);
  if (bits % 128 != 0) {
    throw bad_input("modulus_bits must be a multiple of 128, not {}", bits);
  }
  return static_cast<std::size_t>(bits);
}

bigint::Limbs read_limbs(ByteReader& in, std::size_t count) {
  bigint::Limbs limbs(count);
  in.fill(limbs);
  return limbs;
}

bigint::Limbs read_modulus(ByteReader& in, std::size_t bits) {
  bigint::Limbs n = read_limbs(in, bigint::limbs_for(bits));
  if (bigint::bits_at(n, 0, 1) == 0 || bigint::bits_at(n, bits - 1, 1) == 0) {
    in.damaged("its modulus is even or too short");
  }
  return n;
}

bigint::Limbs read_residues(ByteReader& in, std::size_t count, bigint::LimbView n) {
  bigint::Limbs residues = read_limbs(in, count);
  for (std::size_t half = 0; half < count / n.size(); ++half) {
    if (!bigint::less(bigint::element(residues, half, n.size()), n)) {
      in.damaged("it holds a number that is too large for the modulus");
    }
  }
  return residues;
}

}  // namespace fetool::paillier
