#include "core/math/pairing/staged_logarithm.hpp"

namespace fetool::pairing {

StagedLogarithm::StagedLogarithm(const Curve& curve, const Gt& base, std::int64_t bound,
                                 std::int64_t stride, std::size_t searches)
    : curve_(&curve), base_(base), searches_(searches) {
  if (stride > 1) {
    stages_.emplace_back(stride, bound / stride);
  }
  if (stride > 1 || bound > 1'000'000) {
    stages_.emplace_back(1, bound / 100);
  }
  stages_.emplace_back(1, bound);
  table_of(stages_.front());  // Here it can use every thread.
}

const Logarithm& StagedLogarithm::table_of(Stage& stage) const {
  std::call_once(stage.made, [&] {
    stage.logarithm.emplace(*curve_, curve_->power(base_, stage.stride), stage.bound, searches_);
  });
  return *stage.logarithm;
}

std::optional<std::int64_t> StagedLogarithm::find(const Gt& value) const {
  for (Stage& stage : stages_) {
    if (const auto found = table_of(stage).find(value)) {
      return *found * stage.stride;
    }
  }
  return std::nullopt;
}

}  // namespace fetool::pairing
