#include "core/schemes/bgv/scores.hpp"

#include <stdexcept>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/math/ring/packing.hpp"
#include "core/schemes/bgv/keys.hpp"

namespace fetool::bgv {
namespace {

void size_for_slots(EncryptedScores& scores, const ring::Ring& ring) {
  scores.constants.assign(round_up(scores.slots.size(), kernels::lane_group) * ring.limbs(), 0);
  scores.terms.resize(3 * ring.words());
}

void extract_constants(const Context& context, EncryptedScores& scores) {
  const ring::Ring& ring = context.ring();
  const std::size_t run = scores.constants.size() / ring.limbs();
  for (std::size_t limb = 0; limb < ring.limbs(); ++limb) {
    const ring::Residues c0 = ring.limb(scores.terms, limb);
    ring[limb].inverse(c0);
    for (std::size_t i = 0; i < scores.slots.size(); ++i) {
      scores.constants[limb * run + i] = c0[scores.slots[i] * context.layout().width];
    }
  }
}

}  // namespace

void score(const Context& context, std::span<const Bundle> probes, std::span<const Slots> blocks,
           const SlabSource& source, std::vector<EncryptedScores>& out) {
  const ring::Ring& ring = context.ring();
  const Slabs slabs(context);
  out.resize(blocks.size() * probes.size());
  for (std::size_t i = 0; i < out.size(); ++i) {
    out[i].slots = blocks[i / probes.size()];
    size_for_slots(out[i], ring);
  }
  // Slab by slab, so that the probes' part stays in the cache while the blocks stream past.
  PerWorker<Buffer<std::uint32_t>> unpacked([&] { return Buffer<std::uint32_t>(slabs.words); });
  parallel_for(slabs.count * blocks.size(), [&](std::size_t index, std::size_t worker) {
    const std::size_t slab = index / blocks.size();
    const std::size_t block = index % blocks.size();
    const ring::PrimeRing& limb = ring[slabs.limb(slab)];
    const ByteView packed = source(block, slab);
    if (packed.size() != ring::packed_size(slabs.words, limb.prime())) {
      throw std::length_error("a slab of the wrong size");
    }
    std::uint32_t* const templates = unpacked[worker].data();
    kernels::active().unpack(templates, packed.data(), slabs.words, limb.bits());
    if (!limb.holds(unpacked[worker])) {
      throw bad_input("a block of the gallery is damaged: a residue is out of range");
    }
    for (std::size_t probe = 0; probe < probes.size(); ++probe) {
      Buffer<std::uint32_t>& terms = out[block * probes.size() + probe].terms;
      kernels::active().tensor(&terms[slab * slabs.groups * kernels::lane_group], ring.words(),
                               templates, probes[probe].slab(slab).data(), slabs.groups,
                               context.layout().parts, limb.modulus());
    }
  });
  parallel_for(out.size(),
               [&](std::size_t index, std::size_t) { extract_constants(context, out[index]); });
}

void write_scores(ByteWriter& out, const Context& context, const EncryptedScores& scores) {
  const ring::Ring& ring = context.ring();
  write_slots(out, context.layout(), scores.slots);
  write_limbs(out, ring, scores.constants);
  for (std::size_t term = 1; term < 3; ++term) {
    write_limbs(out, ring, std::span(scores.terms).subspan(term * ring.words(), ring.words()));
  }
}

void read_scores(ByteReader& in, const Context& context, EncryptedScores& scores) {
  const ring::Ring& ring = context.ring();
  scores.slots = read_slots(in, context.layout());
  size_for_slots(scores, ring);
  read_limbs(in, ring, scores.constants);
  for (std::size_t term = 1; term < 3; ++term) {
    read_limbs(in, ring, std::span(scores.terms).subspan(term * ring.words(), ring.words()));
  }
}

void write_slots(ByteWriter& out, const Layout& layout, const Slots& slots) {
  Bytes bits(divide_up(layout.slots, 8), 0);
  for (const std::uint32_t slot : slots) {
    bits.at(slot / 8) |= static_cast<std::uint8_t>(1U << slot % 8);
  }
  out.raw(bits);
}

Slots read_slots(ByteReader& in, const Layout& layout) {
  const ByteView bits = in.raw(divide_up(layout.slots, 8));
  Slots slots;
  for (std::uint32_t slot = 0; slot < layout.slots; ++slot) {
    if ((bits[slot / 8] >> slot % 8 & 1) == 1) {
      slots.push_back(slot);
    }
  }
  return slots;
}

}  // namespace fetool::bgv
