#pragma once

#include <random>
#include <vector>

#include "core/math/pairing/curve.hpp"
#include "support/isa.hpp"

namespace fetool::test {

template <class Work>
void for_each_curve(Work work) {
  for (const std::string& name : pairing::curve_names()) {
    SCOPED_TRACE(name);
    work(*pairing::find_curve(name));
  }
}

inline pairing::Gt pairing_of_generators(const pairing::Curve& curve) {
  return curve.pair(curve.g1().generator(), curve.g2().generator());
}

// Zero, both bounds, and two seeded random vectors.
inline std::vector<std::vector<std::int64_t>> edge_vectors(std::size_t length, std::int64_t bound) {
  std::vector<std::vector<std::int64_t>> vectors;
  for (const std::int64_t value : {std::int64_t{0}, bound, -bound}) {
    vectors.emplace_back(length, value);
  }
  std::mt19937_64 generator(length + bound);
  for (int i = 0; i < 2; ++i) {
    for (std::int64_t& value : vectors.emplace_back(length)) {
      value = std::uniform_int_distribution(-bound, bound)(generator);
    }
  }
  return vectors;
}

}  // namespace fetool::test
