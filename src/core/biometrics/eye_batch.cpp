#include "core/biometrics/eye_batch.hpp"

#include <bit>

namespace fetool::iris {
namespace {

// Each eye that is kept is kept at every shift, and a pair of open-iris codes is 500,000 bits'
// work.
constexpr std::size_t eyes_kept = 64;

// The index of the least distance, found without a branch. One bit in two more keeps a shift with
// no overlap from winning.
std::size_t closest_shift(std::span<const Comparison> shifts) {
  std::size_t best = 0;
  Comparison least{1, 1};
  for (std::size_t index = 0; index < shifts.size(); ++index) {
    const Comparison own{shifts[index].differing + 1, shifts[index].overlap + 2};
    const std::uint64_t wins =
        0 - ((own.differing * least.overlap - least.differing * own.overlap) >> 63);
    best ^= (best ^ index) & wins;
    least.differing ^= (least.differing ^ own.differing) & wins;
    least.overlap ^= (least.overlap ^ own.overlap) & wins;
  }
  return best;
}

}  // namespace

PackedEye::PackedEye(const Template& eye)
    : code(divide_up(eye.code.size(), 64), 0), mask(code.size(), 0) {
  for (std::size_t bit = 0; bit < eye.code.size(); ++bit) {
    code[bit / 64] |= std::uint64_t{eye.code[bit]} << bit % 64;
    mask[bit / 64] |= std::uint64_t{eye.mask[bit]} << bit % 64;
  }
}

Comparison PackedEye::against(const PackedEye& other) const {
  Comparison counts;
  for (std::size_t word = 0; word < code.size(); ++word) {
    const std::uint64_t valid = mask[word] & other.mask[word];
    counts.overlap += std::popcount(valid);
    counts.differing += std::popcount(valid & (code[word] ^ other.code[word]));
  }
  return counts;
}

Rotations::Rotations(const Template& eye, const Rule& rule) : rule_(rule) {
  const auto reach = static_cast<std::int64_t>(rule.shifts);
  for (std::int64_t shift = -reach; shift <= reach; ++shift) {
    turned_.emplace_back(rotate(eye, rule.shape, shift));
  }
}

std::vector<Comparison> Rotations::against(const PackedEye& reference) const {
  std::vector<Comparison> shifts;
  shifts.reserve(turned_.size());
  for (const PackedEye& turned : turned_) {
    shifts.push_back(turned.against(reference));
  }
  return shifts;
}

bool Rotations::matches(const PackedEye& reference) const {
  return is_match(against(reference), rule_.min_bits, rule_.threshold, rule_.full_bits);
}

lookalikes::PairCount count_matching_pairs(std::size_t count,
                                           const std::function<Template(std::size_t)>& eye,
                                           const Rule& rule) {
  if (count < lookalikes::least_crowd) {
    return {count};
  }
  lookalikes::BatchSample<Rotations> sample(eyes_kept);
  for (std::size_t index = 0; index < count; ++index) {
    sample.offer([&] { return Rotations(eye(index), rule); });
  }
  return sample.count([](const Rotations& probe, const Rotations& reference) {
    return probe.matches(reference.upright());
  });
}

Template fuse(std::span<const Template> captures, const Rule& rule) {
  const std::size_t bits = rule.shape.bits();
  const PackedEye first(captures.front());
  SecretBuffer<std::int32_t> votes(bits, 0);
  for (const Template& capture : captures) {
    const std::size_t best = closest_shift(Rotations(capture, rule).against(first));
    for (std::size_t index = 0; index <= 2 * rule.shifts; ++index) {
      const Template turned =
          rotate(capture, rule.shape, static_cast<std::int64_t>(index - rule.shifts));
      const auto is_best = static_cast<std::int32_t>(((index ^ best) - 1) >> 63);
      for (std::size_t bit = 0; bit < bits; ++bit) {
        votes[bit] += is_best * turned.mask[bit] * (2 * turned.code[bit] - 1);
      }
    }
  }
  Template fused{SecretBytes(bits), SecretBytes(bits)};
  for (std::size_t bit = 0; bit < bits; ++bit) {
    fused.code[bit] = static_cast<std::uint8_t>(votes[bit] > 0);
    fused.mask[bit] = static_cast<std::uint8_t>(votes[bit] != 0);
  }
  return fused;
}

}  // namespace fetool::iris
