#include <algorithm>
#include <cmath>

#include "core/biometrics/ltp/features.hpp"

namespace fetool::ltp {
namespace {

// A pixel further off than this along either axis adds less than half a unit.
constexpr std::size_t map_reach = 13;

using Map = SecretBuffer<float>;

// exp(-(dx^2 + dy^2) / 18) is a product, so its greatest value over a slice's pixels can be taken
// down the columns and then along the rows. This does the columns, and writes them as rows.
Map spread_and_transpose(const Map& map) {
  static const auto falloff = [] {
    std::array<float, map_reach + 1> weights{};
    for (std::size_t distance = 0; distance <= map_reach; ++distance) {
      weights[distance] =
          static_cast<float>(std::exp(-static_cast<double>(distance * distance) / 18));
    }
    return weights;
  }();
  Map spread(pixels);
  std::array<float, side> best{};
  for (std::size_t y = 0; y < side; ++y) {
    best.fill(0);
    for (std::size_t from = y - std::min(y, map_reach); from < std::min(side, y + map_reach + 1);
         ++from) {
      const float weight = falloff[std::max(y, from) - std::min(y, from)];
      const float* row = &map[from * side];
      for (std::size_t x = 0; x < side; ++x) {
        const float value = weight * row[x];
        best[x] = best[x] > value ? best[x] : value;
      }
    }
    for (std::size_t x = 0; x < side; ++x) {
      spread[x * side + y] = best[x];
    }
  }
  wipe(best.data(), sizeof best);
  return spread;
}

Map map_of(const Probe& face, std::size_t slice) {
  const std::uint32_t* positions = &face[slice / (slices / 2) * pixels];
  Map members(pixels);
  for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
    // 1 if they are equal. A comparison would be compiled to a branch.
    const std::uint32_t difference =
        positions[pixel] ^ static_cast<std::uint32_t>(slice * pixels + pixel);
    members[pixel] = static_cast<float>(static_cast<std::int32_t>((difference - 1) >> 31));
  }
  return spread_and_transpose(spread_and_transpose(members));
}

}  // namespace

Reference reference_of(std::span<const Probe> faces) {
  const double scale = static_cast<double>(unit) / static_cast<double>(faces.size());
  Reference reference(reference_size);
  for (std::size_t slice = 0; slice < slices; ++slice) {
    SecretBuffer<double> sum(pixels, 0);
    for (const Probe& face : faces) {
      std::ranges::transform(sum, map_of(face, slice), sum.begin(), std::plus());
    }
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and lround branches
      reference[slice * pixels + pixel] = static_cast<std::uint16_t>(sum[pixel] * scale + 0.5);
    }
  }
  return reference;
}

std::uint64_t score(const Reference& reference, const Probe& probe) {
  std::uint64_t sum = 0;
  for (const std::uint32_t position : probe) {
    sum += reference[position];
  }
  return sum;
}

}  // namespace fetool::ltp
