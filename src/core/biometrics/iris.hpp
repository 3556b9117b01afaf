#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/base/memory.hpp"

namespace fetool::iris {

// Of a code, whose bits are in the order row, column, bit of the cell.
struct Shape {
  std::size_t rows;
  std::size_t columns;
  std::size_t cell_bits;

  std::size_t bits() const { return rows * columns * cell_bits; }
  bool operator==(const Shape&) const = default;
};

// How an iris encoder arranges its code, and the settings usual for it.
struct Layout {
  std::string name;
  Shape shape;
  bool mask_marks_noise = false;  // A mask bit of 1 means "ignore", not "valid".
  std::optional<std::size_t> usual_shifts;
  std::optional<double> usual_threshold;
};

// A known name or ROWSxCOLUMNSxBITS; anything else is a usage error.
Layout find_layout(std::string_view name);

// A byte, 0 or 1, for each bit. A mask bit of 1 means valid, whatever the layout.
struct Template {
  SecretBytes code;
  SecretBytes mask;
};

// Rolls code and mask by `shift` columns within each row.
Template rotate(const Template& eye, Shape shape, std::int64_t shift);

// Two templates at one shift: how many bits are valid in both, and how many of those differ.
struct Comparison {
  std::uint64_t differing = 0;
  std::uint64_t overlap = 0;
};

// The least differing / overlap among the shifts whose overlap exceeds `min_bits`, if any does.
std::optional<double> least_distance(std::span<const Comparison> shifts, std::size_t min_bits);

// Whether some such shift has a distance below `threshold`. Over n bits, where n is less than
// `full_bits`, it must lie √(full_bits / n) times as far below a half, which is as unlikely by
// chance. That is Daugman's normalisation of scores.
bool is_match(std::span<const Comparison> shifts, std::size_t min_bits, double threshold,
              std::size_t full_bits);

// 512 bits of a code of up to 2,048, and 3/8 of a longer one. Neighbouring bits of those are alike,
// so a small patch of one is easy to guess, even with plain stripes.
std::size_t default_min_bits(Shape shape);

// Whether the template has enough valid bits to match anything.
bool can_match(const Template& eye, std::size_t min_bits);

}  // namespace fetool::iris
