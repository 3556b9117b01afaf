#pragma once

#include <cstdint>

#include "core/base/memory.hpp"

// Integers modulo the prime 2^61 - 1, in constant time. Results are below the prime.
namespace fetool::shade::field {

constexpr std::uint64_t prime = (std::uint64_t{1} << 61) - 1;

// Of any word. A uniform one gives a residue within 2^-61 of uniform.
constexpr std::uint64_t reduce(std::uint64_t value) {
  const std::uint64_t folded = (value & prime) + (value >> 61);
  return (folded + ((folded + 1) >> 61)) & prime;
}

// For |value| < prime.
constexpr std::uint64_t of_signed(std::int64_t value) {
  return reduce(prime + static_cast<std::uint64_t>(value));
}

constexpr std::uint64_t add(std::uint64_t a, std::uint64_t b) {
  return reduce(a + b);
}

constexpr std::uint64_t subtract(std::uint64_t a, std::uint64_t b) {
  return reduce(a + prime - b);
}

// For a value below 2^124.
constexpr std::uint64_t reduce_wide(Uint128 value) {
  return reduce((static_cast<std::uint64_t>(value) & prime) +
                static_cast<std::uint64_t>(value >> 61));
}

constexpr std::uint64_t multiply(std::uint64_t a, std::uint64_t b) {
  return reduce_wide(Uint128{a} * b);
}

}  // namespace fetool::shade::field
