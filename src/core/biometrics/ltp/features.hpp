#pragma once

#include <cstdint>
#include <span>

#include "core/base/memory.hpp"
#include "core/biometrics/grey_image.hpp"

// Local ternary patterns with distance maps (Tan and Triggs, 2010), as OpenIMAJ computes them.
namespace fetool::ltp {

constexpr std::size_t side = 80;
constexpr std::size_t pixels = side * side;
// 59 for a pixel's positive code, then 59 for its negative code.
constexpr std::size_t slices = 118;
constexpr std::size_t probe_size = 2 * pixels;
constexpr std::size_t reference_size = slices * pixels;
// Maps and scores are whole numbers of 1 / unit.
constexpr std::uint64_t unit = 10'000;
constexpr std::uint64_t highest_score = probe_size * unit;

// A position is slice * pixels + pixel. A probe has that of each pixel's positive code, and then
// that of each pixel's negative code.
using Probe = SecretBuffer<std::uint32_t>;

// For each position, exp(-d^2 / 18), where d is the distance to the nearest pixel of that slice.
using Reference = SecretBuffer<std::uint16_t>;

// `face` is side x side. One that is too plain or regular to be a face is bad input.
Probe probe_of(const GreyImage& face);

// Several faces give the mean of their maps, so that one threshold serves for any number.
Reference reference_of(std::span<const Probe> faces);

// In the clear, and not in constant time. Higher is closer.
std::uint64_t score(const Reference& reference, const Probe& probe);

}  // namespace fetool::ltp
