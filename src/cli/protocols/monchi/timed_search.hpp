#pragma once

#include "core/protocols/monchi/scheme.hpp"

namespace fetool::monchi {

// Seconds spent in each step. Those of the holders are for the two in turn.
struct StepTimes {
  double encrypt = 0;
  double evaluate = 0;
  double share = 0;
  double deal = 0;
  double compare = 0;  // With the gate's adding up.
};

// The benchmark's loop: the mathematics of every step for one group of probes, with no messages or
// stores. The dealer deals as it goes.
Hits timed_search(const Scheme& scheme, const bgv::Keys& keys, std::span<const std::int32_t> probes,
                  const SearchedBlocks& blocks, StepTimes& times);

}  // namespace fetool::monchi
