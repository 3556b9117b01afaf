#include "core/math/ring/packing.hpp"

#include <bit>

namespace fetool::ring {

std::size_t packed_size(std::size_t count, std::uint32_t prime) {
  const std::size_t bits_per_lane = divide_up(count, kernels::lane_group) * std::bit_width(prime);
  return divide_up(bits_per_lane, 32) * kernels::lane_group * sizeof(std::uint32_t);
}

void write_packed(ByteWriter& out, ConstResidues values, const PrimeRing& ring) {
  kernels::active().pack(out.extend(packed_size(values.size(), ring.prime())).data(), values.data(),
                         values.size(), ring.bits());
}

void read_packed(ByteReader& in, Residues values, const PrimeRing& ring) {
  kernels::active().unpack(values.data(), in.raw(packed_size(values.size(), ring.prime())).data(),
                           values.size(), ring.bits());
  if (!ring.holds(values)) {
    in.damaged("a residue is out of range");
  }
}

}  // namespace fetool::ring
