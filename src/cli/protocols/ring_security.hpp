#pragma once

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "cli/commands/workflow.hpp"
#include "core/math/ring/security.hpp"

namespace fetool {

// For a ring with a ternary secret. `other_bits` is the cost, in gates, of breaking the scheme
// without the ring. The cheaper of the two is its security.
inline void describe_ring_security(std::size_t degree, double modulus_bits,
                                   Description& description, std::optional<int> other_bits = {}) {
  const auto cost = static_cast<int>(ring::estimate_gate_bits(degree, modulus_bits));
  description.facts.update(
      {{"security_bits", std::min(cost, other_bits.value_or(cost))}, {"attack_cost_bits", cost}});
  if (cost < ring::least_gate_bits) {
    description.warnings.push_back(
        fmt::format("this ring has {} bits of security; that of a new setup has at least {}", cost,
                    ring::least_gate_bits));
  }
}

}  // namespace fetool
