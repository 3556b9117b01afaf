#pragma once

#include <string>

#include <gtest/gtest.h>

#include "core/base/memory.hpp"
#include "core/kernels/isa.hpp"

namespace fetool::test {

// Runs `work` under each instruction set that this processor has, and ends on the fastest.
template <class Work>
void for_each_isa(Work work) {
  ASSERT_FALSE(kernels::supported_isas().empty());
  for (const kernels::Isa isa : kernels::supported_isas()) {
    SCOPED_TRACE(std::string(kernels::isa_name(isa)));
    kernels::select_isa(isa);
    work();
  }
}

inline Seed seed_from(std::uint8_t number) {
  Seed seed;
  seed[0] = number;
  return seed;
}

}  // namespace fetool::test
