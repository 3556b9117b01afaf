#pragma once

#include "core/biometrics/quantiser.hpp"
#include "core/biometrics/sample.hpp"
#include "core/format/json.hpp"

namespace fetool {

// What the parameters of any protocol say of its samples: `layout`, `shifts`, `threshold` and
// `min_bits`, or else `length`, `metric`, `threshold` and `max_norm`.
struct SampleSettings : SampleKind {
  static SampleSettings from_json(const Json& params);
};

// For Protocol::retune, where any rule for iris codes can be resolved.
void retune_eyes(const Json& of_setup, Json& params);
// The same for embeddings that were rounded by `own`, with scores of this many bits.
void require_resolvable(double threshold, const embedding::Quantiser& own, unsigned score_bits);

namespace iris {

std::int64_t most_shifts(const Layout& layout);
bool is_former_default(const Layout& layout, std::size_t min_bits);

}  // namespace iris
}  // namespace fetool
