#pragma once

#include <atomic>

#include "core/base/parallel.hpp"
#include "core/math/pairing/generic/lanes.hpp"
#include "core/math/pairing/generic/subgroup.hpp"
#include "core/random/stream.hpp"
#include "core/random/system.hpp"

// The test for the subgroup, on thousands of points at once. A round throws each point into one of
// 64 buckets at random, and tests each bucket's sum. Take a point outside the subgroup, and fix the
// places of all others. If the round passes with that point in bucket i, then i's sum without it is
// outside, so the round fails wherever else it goes. So a round passes with a chance of at most
// 1/64, and all 22 with 2^-132. Unlike a random linear combination, that does not depend on the
// cofactor, whose least prime on BLS12-381 is 3.
namespace fetool::pairing {

constexpr std::size_t bucket_count = 64;
constexpr std::size_t bucket_rounds = 22;

// The points must be on the curve. The places are drawn now, after the points are fixed.
template <template <class> class Field, class C>
bool all_in_subgroup(std::span<const Point<Field<C>>> points) {
  const Seed seed = random::fresh_seed();
  std::atomic<bool> all_pass = true;
  parallel_for(bucket_rounds, [&](std::size_t round, std::size_t /*worker*/) {
    Bytes places(points.size());
    random::Stream(seed, 0, round).fill(places);
    std::vector sums(bucket_count, Point<Field<C>>::identity());
    for (std::size_t i = 0; i < points.size(); ++i) {
      Point<Field<C>>& sum = sums[places[i] % bucket_count];
      sum = sum + points[i];
    }
    with_best_lanes<C>(bucket_count, [&]<class Wide>() {
      constexpr std::size_t lanes = lane_count<Wide>;
      constexpr Mask every_lane = (Mask{1} << lanes) - 1;
      for (std::size_t first = 0; first < bucket_count; first += lanes) {
        Point<Field<Wide>> wide{};
        for (std::size_t i = 0; i < lanes; ++i) {
          set_lane(wide.x, i, sums[first + i].x);
          set_lane(wide.y, i, sums[first + i].y);
          set_lane(wide.z, i, sums[first + i].z);
        }
        if ((in_subgroup(wide) & every_lane) != every_lane) {
          all_pass = false;
        }
      }
    });
  });
  return all_pass;
}

}  // namespace fetool::pairing
