#include "core/biometrics/eye_batch.hpp"

#include <bit>

namespace fetool::iris {
namespace {

// Each eye that is kept is kept at every shift, and a pair of open-iris codes is 500,000 bits'
// work.
constexpr std::size_t eyes_kept = 64;

struct PackedEye {
  explicit PackedEye(const Template& eye)
      : code(divide_up(eye.code.size(), 64), 0), mask(code.size(), 0) {
    for (std::size_t bit = 0; bit < eye.code.size(); ++bit) {
      code[bit / 64] |= std::uint64_t{eye.code[bit]} << bit % 64;
      mask[bit / 64] |= std::uint64_t{eye.mask[bit]} << bit % 64;
    }
  }

  Comparison against(const PackedEye& other) const {
    Comparison counts;
    for (std::size_t word = 0; word < code.size(); ++word) {
      const std::uint64_t valid = mask[word] & other.mask[word];
      counts.overlap += std::popcount(valid);
      counts.differing += std::popcount(valid & (code[word] ^ other.code[word]));
    }
    return counts;
  }

  SecretBuffer<std::uint64_t> code;
  SecretBuffer<std::uint64_t> mask;
};

using Rotations = std::vector<PackedEye>;

}  // namespace

lookalikes::PairCount count_matching_pairs(std::span<const Template> eyes, const Rule& rule) {
  if (eyes.size() < lookalikes::least_crowd) {
    return {eyes.size()};
  }
  lookalikes::BatchSample<Rotations> sample(eyes_kept);
  const auto reach = static_cast<std::int64_t>(rule.shifts);
  for (const Template& eye : eyes) {
    sample.offer([&] {
      Rotations rotations;
      for (std::int64_t shift = -reach; shift <= reach; ++shift) {
        rotations.emplace_back(rotate(eye, rule.shape, shift));
      }
      return rotations;
    });
  }
  return sample.count([&](const Rotations& probe, const Rotations& reference) {
    std::vector<Comparison> shifts;
    shifts.reserve(probe.size());
    for (const PackedEye& turned : probe) {
      shifts.push_back(turned.against(reference[rule.shifts]));
    }
    return is_match(shifts, rule.min_bits, rule.threshold, rule.full_bits);
  });
}

}  // namespace fetool::iris
