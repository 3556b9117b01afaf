#pragma once

#include <span>

#include "core/base/memory.hpp"

namespace fetool::random {

// From the operating system. If it has none to give, that is a system failure.
void system_bytes(std::span<std::uint8_t> out);

Seed fresh_seed();

}  // namespace fetool::random
