#include "cli/input/element.hpp"

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/base/text.hpp"

namespace fetool::input {
namespace {

template <class Word>
std::uint64_t load_word(const std::uint8_t* item) {
  Word word;
  std::memcpy(&word, item, sizeof word);
  return word;
}

std::int64_t sign_extended(std::uint64_t bits, std::size_t size) {
  const std::size_t spare = 64 - 8 * size;
  return static_cast<std::int64_t>(bits << spare) >> spare;
}

double widen_half(std::uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double magnitude =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) {
    magnitude = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
  }
  return (bits >> 15) == 0 ? magnitude : -magnitude;
}

// The standard library prints no 16-bit floats, so this tries ever more digits. `bits` is a finite
// fraction, so it has a neighbour on each side.
char* print_half(std::uint64_t bits, char* first, char* last) {
  const double value = widen_half(bits);
  const double inner = std::abs(value + widen_half(bits - 1)) / 2;
  const double outer = std::abs(value + widen_half(bits + 1)) / 2;
  const auto print = [&](double number, int digits) {
    return std::to_chars(first, last, number, std::chars_format::scientific, digits).ptr;
  };
  for (int digits = 0; digits < 4; ++digits) {
    // Above a power of two the gap is wider, so the decimal may lie nearer the gap's middle.
    for (const double aim : {value, std::copysign((inner + outer) / 2, value)}) {
      char* const end = print(aim, digits);
      const double printed = std::abs(*parse_real({first, end}));
      if (printed > inner && printed < outer) {
        return end;
      }
    }
  }
  return print(value, 4);
}

}  // namespace

std::optional<Element> Element::of(char letter, std::size_t count, bool is_big_endian) {
  const std::size_t kind = std::string_view("iubfUS").find(letter);  // In the order of Kind.
  const bool is_word = count <= 8 && std::has_single_bit(count);
  const bool is_id = count >= 1 && count <= 65536;
  if (kind > 5 ||
      !std::array{is_word, is_word, count == 1, is_word && count > 1, is_id, is_id}[kind]) {
    return std::nullopt;
  }
  return Element{static_cast<Kind>(kind), count * (letter == 'U' ? 4 : 1), is_big_endian};
}

std::uint64_t Element::bits(const std::uint8_t* item) const {
  std::uint64_t word = *item;
  if (size == 4) {
    word = load_word<std::uint32_t>(item);
  } else if (size == 8) {
    word = load_word<std::uint64_t>(item);
  } else if (size == 2) {
    word = load_word<std::uint16_t>(item);
  }
  if (kind == Kind::boolean) {
    return word == 0 ? 0 : 1;
  }
  return big_endian ? __builtin_bswap64(word) >> (64 - 8 * size) : word;
}

double Element::real(const std::uint8_t* item) const {
  const std::uint64_t word = bits(item);
  if (kind != Kind::real) {
    return kind == Kind::signed_integer ? static_cast<double>(sign_extended(word, size))
                                        : static_cast<double>(word);
  }
  if (size == 4 || is_bfloat) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(is_bfloat ? word << 16 : word));
  }
  return size == 8 ? std::bit_cast<double>(word) : widen_half(word);
}

std::string_view Element::decimal(const std::uint8_t* item, DecimalText& text) const {
  char* const first = text.data();
  char* const last = first + text.size();
  const auto print = [&](auto number) {
    return std::string_view(first, std::to_chars(first, last, number).ptr);
  };
  if (kind != Kind::real) {
    return kind == Kind::signed_integer ? print(sign_extended(bits(item), size))
                                        : print(bits(item));
  }
  const double value = real(item);
  if (std::abs(value) < 0x1p63 && value == std::trunc(value)) {
    return print(static_cast<std::int64_t>(value));
  }
  if (size == 2 && !is_bfloat && std::isfinite(value)) {
    return {first, print_half(bits(item), first, last)};
  }
  return size < 8 ? print(static_cast<float>(value)) : print(value);
}

}  // namespace fetool::input
