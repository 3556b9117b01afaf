#pragma once

#include "core/protocols/monchi/scheme.hpp"

namespace fetool::monchi {

// A gallery that is enrolled at once and held in memory, in the bytes that files would hold.
class MemoryGallery {
 public:
  MemoryGallery(const Scheme& scheme, const bgv::PublicKey& key,
                std::span<const std::int32_t> rows);
  MemoryGallery(const MemoryGallery&) = delete;
  MemoryGallery& operator=(const MemoryGallery&) = delete;

  const SearchedBlocks& blocks() const { return blocks_; }

 private:
  std::vector<ByteWriter> slabs_;
  SearchedBlocks blocks_;
};

// What a search must find, by integer arithmetic in the clear.
Hits plain_hits(const Encoding& encoding, std::span<const std::int32_t> probes,
                std::span<const std::int32_t> templates);

}  // namespace fetool::monchi
