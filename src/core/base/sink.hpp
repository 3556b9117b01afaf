#pragma once

#include "core/base/bytes.hpp"

namespace fetool {

// Somewhere to write bytes.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void write(ByteView bytes) = 0;
};

class MemorySink final : public Sink {
 public:
  void write(ByteView bytes) override { bytes_.raw(bytes); }
  ByteView view() const { return bytes_.view(); }
  SecretBytes take() { return bytes_.take(); }

 private:
  ByteWriter bytes_;
};

// Measures an output without keeping it.
class CountingSink final : public Sink {
 public:
  void write(ByteView bytes) override { size_ += bytes.size(); }
  std::uint64_t size() const { return size_; }

 private:
  std::uint64_t size_ = 0;
};

}  // namespace fetool
