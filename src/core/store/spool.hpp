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

  // In order, and once. Every batch but the last is full.
  template <class Value, class Take>
  void drain(Take take) {
    drain_bytes([&](ByteView batch) {
      take(std::span(reinterpret_cast<const Value*>(batch.data()), batch.size() / sizeof(Value)));
    });
  }

 private:
  void drain_bytes(const std::function<void(ByteView)>& take);
  void toggle(std::span<std::uint8_t> batch, std::uint64_t number) const;

  std::filesystem::path folder_;
  std::size_t batch_bytes_;
  Seed key_;
  std::optional<Descriptor> file_;  // Tried when it is first needed.
  std::size_t stored_ = 0;          // Batches in the file.
  SecretBytes held_;
};

}  // namespace fetool::store
