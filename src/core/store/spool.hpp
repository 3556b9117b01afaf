#pragma once

#include <filesystem>
#include <optional>

#include "core/base/descriptor.hpp"

namespace fetool::store {

// Holds secret rows of one size until all have come, so that a command can read to the end of a
// slow pipe before it takes a lock. Beyond `most_held` bytes they wait in a nameless file in
// `folder`, under a key that only this object has. Where no file can be made, they stay in memory.
class Spool {
 public:
  Spool(std::filesystem::path folder, std::size_t row_bytes, std::size_t most_held = 8 << 20);

  void append(ByteView row);
  std::size_t rows() const { return stored_ + held_.size() / row_bytes_; }
  // In any order, and any number of times.
  void read(std::size_t row, std::span<std::uint8_t> bytes) const;

 private:
  void toggle(std::span<std::uint8_t> row, std::uint64_t number) const;

  std::filesystem::path folder_;
  std::size_t row_bytes_;
  std::size_t most_held_;
  Seed key_;
  std::optional<Descriptor> file_;  // Tried when it is first needed.
  std::size_t stored_ = 0;          // Rows in the file.
  SecretBytes held_;
};

}  // namespace fetool::store
