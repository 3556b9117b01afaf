#pragma once

#include <vector>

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
  // Of its header and all its chunks. Zeros, which name nothing, if its bytes are not one sound
  // container of at most that many chunks.
  Digest fingerprint(std::uint64_t most_chunks = UINT64_MAX);

  // The chunk_digest of each chunk, once fingerprint() has made them or the writer has noted them,
  // and until then none. So signing, naming and checking a message take one pass at each party.
  const std::vector<Digest>& digests() const { return digests_; }
  void note_digests(std::vector<Digest> digests) { digests_ = std::move(digests); }

 private:
  void read_at(std::uint64_t position, std::span<std::uint8_t> into) const;

  Bytes start_;
  Descriptor rest_;
  std::uint64_t size_ = 0;
  std::vector<Digest> digests_;
};

}  // namespace fetool
