#pragma once

#include <bit>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "core/base/memory.hpp"

namespace fetool {

static_assert(std::endian::native == std::endian::little, "files are little-endian, used in place");

// Appends little-endian fields to a buffer that is wiped afterwards.
class ByteWriter {
 public:
  template <class Number>
    requires std::is_arithmetic_v<Number>
  ByteWriter& number(Number value) {
    return raw(bytes_of(std::span<const Number>(&value, 1)));
  }
  ByteWriter& raw(ByteView bytes);
  // A 64-bit length, then the bytes.
  ByteWriter& sized(ByteView bytes);
  ByteWriter& text(std::string_view value) { return sized(bytes_of(value)); }

  // Saves copying, where much is about to be written.
  void reserve(std::size_t more) { bytes_.reserve(bytes_.size() + more); }
  // Makes room for `size` bytes, which the caller fills before the next call.
  std::span<std::uint8_t> extend(std::size_t size);

  // Keeps its memory, which is still wiped in the end.
  void clear() { bytes_.clear(); }

  ByteView view() const { return bytes_; }
  SecretBytes take() { return std::move(bytes_); }

 private:
  SecretBytes bytes_;
};

// Reads what ByteWriter wrote. Reading past the end is bad input, reported against `name`.
class ByteReader {
 public:
  ByteReader(ByteView bytes, std::string name) : rest_(bytes), name_(std::move(name)) {}

  template <class Number>
    requires std::is_arithmetic_v<Number>
  Number number() {
    Number value;
    std::memcpy(&value, raw(sizeof value).data(), sizeof value);
    return value;
  }
  // Fills an array or vector that already has its size.
  template <class Range>
  void fill(Range& values) {
    const ByteView bytes = raw(bytes_of(values).size());
    if (!bytes.empty()) {
      std::memcpy(std::data(values), bytes.data(), bytes.size());
    }
  }
  ByteView raw(std::size_t size);
  ByteView rest() { return raw(rest_.size()); }
  ByteView sized() { return raw(number<std::uint64_t>()); }
  std::string text() { return std::string(text_of(sized())); }

  bool at_end() const { return rest_.empty(); }
  void expect_end() const;
  const std::string& name() const { return name_; }
  // Throws "<name>: damaged: <cause>".
  [[noreturn]] void damaged(std::string_view cause) const;

 private:
  ByteView rest_;
  std::string name_;
};

}  // namespace fetool
