#pragma once

#include <functional>

#include "core/biometrics/iris.hpp"
#include "core/biometrics/lookalikes.hpp"

// Iris codes compared with one another in the clear, at the device that has them.
namespace fetool::iris {

// When two iris codes are of one eye, as is_match has it.
struct Rule {
  Shape shape;
  std::size_t shifts;  // To each side.
  std::size_t min_bits;
  double threshold;
  std::size_t full_bits = 0;
};

// A template with 64 bits to a word.
struct PackedEye {
  explicit PackedEye(const Template& eye);

  Comparison against(const PackedEye& other) const;

  SecretBuffer<std::uint64_t> code;
  SecretBuffer<std::uint64_t> mask;
};

// A template at each of the rule's shifts.
class Rotations {
 public:
  Rotations(const Template& eye, const Rule& rule);

  const PackedEye& upright() const { return turned_[rule_.shifts]; }
  std::vector<Comparison> against(const PackedEye& reference) const;
  bool matches(const PackedEye& reference) const;

 private:
  Rule rule_;
  std::vector<PackedEye> turned_;
};

// How many pairs of a sample of `count` eyes match each other. Too few for a crowd are not
// compared.
lookalikes::PairCount count_matching_pairs(std::size_t count,
                                           const std::function<Template(std::size_t)>& eye,
                                           const Rule& rule);

// Captures of one eye as one template, in which each bit is what most of them show once they are
// turned to fit the first. A tie is masked.
Template fuse(std::span<const Template> captures, const Rule& rule);

}  // namespace fetool::iris
