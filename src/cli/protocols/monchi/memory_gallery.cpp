#include "cli/protocols/monchi/memory_gallery.hpp"

#include <numeric>

#include "core/random/system.hpp"
#include "core/schemes/bgv/encrypt.hpp"

namespace fetool::monchi {

MemoryGallery::MemoryGallery(const Scheme& scheme, const bgv::PublicKey& key,
                             std::span<const std::int32_t> rows) {
  const bgv::Layout& layout = scheme.layout();
  const std::size_t per_block = bgv::Slabs(scheme.context).count;
  for (std::size_t left = rows.size() / layout.length; left > 0;) {
    const std::size_t count = std::min(left, scheme.bundles_at_once() * layout.slots);
    const auto taken = rows.last(left * layout.length).first(count * layout.length);
    for (const bgv::Bundle& block :
         bgv::encrypt_templates(scheme.context, key, taken, random::fresh_seed())) {
      for (std::size_t slab = 0; slab < per_block; ++slab) {
        block.write_slab(slabs_.emplace_back(), slab);
      }
      bgv::Slots& slots = blocks_.slots.emplace_back(std::min(left, layout.slots));
      std::iota(slots.begin(), slots.end(), 0);
      left -= slots.size();
    }
  }
  blocks_.open = [this, per_block](std::size_t first, std::size_t /*count*/) {
    return [this, per_block, first](std::size_t block, std::size_t slab) {
      return slabs_[(first + block) * per_block + slab].view();
    };
  };
}

Hits plain_hits(const Encoding& encoding, std::span<const std::int32_t> probes,
                std::span<const std::int32_t> templates) {
  const std::size_t length = encoding.encoded_length();
  Hits hits(probes.size() / length);
  for (std::size_t probe = 0; probe < hits.size(); ++probe) {
    const auto x = probes.subspan(probe * length, length);
    for (std::size_t row = 0; row < templates.size() / length; ++row) {
      if (std::inner_product(x.begin(), x.end(), &templates[row * length], encoding.offset(),
                             std::plus<>(),
                             [](std::int64_t a, std::int64_t b) { return a * b; }) >= 0) {
        hits[probe].push_back(row);
      }
    }
  }
  return hits;
}

}  // namespace fetool::monchi
