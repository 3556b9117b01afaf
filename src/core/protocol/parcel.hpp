#pragma once

#include "core/base/sink.hpp"
#include "core/base/source.hpp"
#include "core/format/sodium.hpp"

namespace fetool {

// The bytes of one message, which can be read any number of times. A long one waits in a nameless
// file, which is not wiped; a message holds no secret in the clear.
class Parcel final : public Sink {
 public:
  void write(ByteView bytes) override;

  std::uint64_t size() const { return size_; }
  // The source borrows the parcel.
  Source open(const std::string& name) const;
  void copy_to(Sink& sink) const;
  // Of all its bytes.
  Digest fingerprint() const;

 private:
  void read_at(std::uint64_t position, std::span<std::uint8_t> into) const;

  Bytes start_;
  Descriptor rest_;
  std::uint64_t size_ = 0;
};

}  // namespace fetool
