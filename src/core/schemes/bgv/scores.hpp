#pragma once

#include <functional>
#include <vector>

#include "core/schemes/bgv/bundle.hpp"

namespace fetool::bgv {

// The slots of a block that are to be opened, in rising order.
using Slots = std::vector<std::uint32_t>;

// One probe's scores against one block: a ciphertext that decrypts as c0 + c1 s + c2 s^2. It is the
// sum, over the parts, of (a0 + a1 s)(b0 + b1 s) multiplied out. score_noise_bits bounds its noise.
struct EncryptedScores {
  Slots slots;
  // c0 at those slots' coefficients only, so that the correlations between them cannot be opened.
  // Each limb's run is padded with zeros to a whole group of lanes.
  Buffer<std::uint32_t> constants;
  // c0, c1 and c2 as evaluations. c0 is working space, and does not travel.
  Buffer<std::uint32_t> terms;
};

// The packed bytes of one slab of one block. It is called from many threads.
using SlabSource = std::function<ByteView(std::size_t block, std::size_t slab)>;

// Scores every probe against every block, reading each block once. Entry block * probes + probe of
// `out` gets the result; handing in the same vector again saves allocating it.
void score(const Context& context, std::span<const Bundle> probes, std::span<const Slots> blocks,
           const SlabSource& source, std::vector<EncryptedScores>& out);

void write_scores(ByteWriter& out, const Context& context, const EncryptedScores& scores);
void read_scores(ByteReader& in, const Context& context, EncryptedScores& scores);

// As a bit for each slot of the block.
void write_slots(ByteWriter& out, const Layout& layout, const Slots& slots);
Slots read_slots(ByteReader& in, const Layout& layout);

}  // namespace fetool::bgv
