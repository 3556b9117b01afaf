#pragma once

#include <string_view>
#include <utility>

#include "core/base/memory.hpp"

namespace fetool {

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }

  // `name` is for errors. Reading gives 0 only at the end of the file.
  std::size_t read_some(std::span<std::uint8_t> into, std::string_view name) const;
  void write_all(ByteView bytes, std::string_view name) const;
  void sync(std::string_view name) const;

 private:
  int number_ = -1;
};

}  // namespace fetool
