#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "core/base/descriptor.hpp"

namespace fetool::store {

// Holds a secret input until all of it has come, so that a command can read to the end of a slow
// pipe before it takes a lock. All but the last batch wait in a nameless file in `folder`, under a
// key that only this object has. Where no file can be made, they stay in memory.
class Spool {
 public:
  Spool(std::filesystem::path folder, std::size_t batch_bytes);

  void append(ByteView bytes);
  std::size_t batches() const { return stored_ + divide_up(held_.size(), batch_bytes_); }

  bool is_drained() const { return taken_ == batches(); }
  // Each batch in turn, once. All but the last are full, and a view lasts until the next call.
  template <class Value>
  std::span<const Value> next() {
    const ByteView batch = next_bytes();
    return {reinterpret_cast<const Value*>(batch.data()), batch.size() / sizeof(Value)};
  }

 private:
  ByteView next_bytes();
  void toggle(std::span<std::uint8_t> batch, std::uint64_t number) const;

  std::filesystem::path folder_;
  std::size_t batch_bytes_;
  Seed key_;
  std::optional<Descriptor> file_;  // Tried when it is first needed.
  std::size_t stored_ = 0;          // Batches in the file.
  SecretBytes held_;
  std::size_t taken_ = 0;
  SecretBytes read_back_;
};

}  // namespace fetool::store
