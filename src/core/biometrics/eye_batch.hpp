#pragma once

#include "core/biometrics/iris.hpp"
#include "core/biometrics/lookalikes.hpp"

namespace fetool::iris {

// When two iris codes are of one eye, as is_match has it.
struct Rule {
  Shape shape;
  std::size_t shifts;  // To each side.
  std::size_t min_bits;
  double threshold;
  std::size_t full_bits = 0;
};

// How many pairs of a sample of these eyes match each other. Too few for a crowd are not compared.
lookalikes::PairCount count_matching_pairs(std::span<const Template> eyes, const Rule& rule);

}  // namespace fetool::iris
