#include "core/math/pairing/curve.hpp"

#include "core/random/system.hpp"

namespace fetool::pairing {

Scalars Curve::expand(const Seed& seed, std::uint16_t purpose, std::uint64_t index,
                      std::size_t count) const {
  random::Stream stream(seed, purpose, index);
  Scalars out(count);
  for (Scalar& value : out) {
    value = Scalar(order(), stream);
  }
  return out;
}

Scalars Curve::fresh_scalars(std::size_t count) const {
  return expand(random::fresh_seed(), 0, 0, count);
}

}  // namespace fetool::pairing
