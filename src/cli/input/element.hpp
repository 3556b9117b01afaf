#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace fetool::input {

// The type of the items of a binary array.
struct Element {
  enum class Kind { signed_integer, unsigned_integer, boolean, real, unicode, bytes };

  Kind kind = Kind::real;
  std::size_t size = 4;
  bool big_endian = false;
  bool is_bfloat = false;  // The upper half of a 32-bit float.

  // By numpy's letter and count, as in "f4" or "U12"; nothing for a type that is not read.
  static std::optional<Element> of(char letter, std::size_t count, bool is_big_endian = false);

  bool is_text() const { return kind == Kind::unicode || kind == Kind::bytes; }

  // These three are for numbers.
  std::uint64_t bits(const std::uint8_t* item) const;
  double real(const std::uint8_t* item) const;
  // A whole number exactly; any other as the shortest decimal that identifies it in this width.
  using DecimalText = std::array<char, 32>;
  std::string_view decimal(const std::uint8_t* item, DecimalText& text) const;
};

}  // namespace fetool::input
