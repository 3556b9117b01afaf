#include "core/schemes/bgv/bundle.hpp"

#include <algorithm>
#include <bit>

#include "core/base/parallel.hpp"
#include "core/math/ring/packing.hpp"

namespace fetool::bgv {
namespace {

using kernels::lane_group;

constexpr std::size_t slab_pairs = 1024;  // 128 KB before packing.

}  // namespace

Slabs::Slabs(const Context& context) {
  const std::size_t parts = context.layout().parts;
  const std::size_t limb_groups = context.ring().degree() / lane_group;
  groups = std::clamp<std::size_t>(std::bit_floor(slab_pairs / parts), 1, limb_groups);
  words = groups * parts * 2 * lane_group;
  per_limb = limb_groups / groups;
  count = per_limb * context.ring().limbs();
}

Bundle::Bundle(const Context& context)
    : context_(&context),
      slabs_(context),
      group_words_(slabs_.words / slabs_.groups),
      words_(slabs_.words * slabs_.count) {}

std::size_t Bundle::offset(std::size_t part, std::size_t term, std::size_t limb) const {
  return limb * slabs_.per_limb * slabs_.words + (2 * part + term) * lane_group;
}

void Bundle::set(std::size_t part, std::size_t term, std::size_t limb, ring::ConstResidues values) {
  std::size_t at = offset(part, term, limb);
  for (std::size_t i = 0; i < values.size(); i += lane_group, at += group_words_) {
    std::memcpy(&words_[at], &values[i], lane_group * sizeof(std::uint32_t));
  }
}

void Bundle::get(std::size_t part, std::size_t term, std::size_t limb,
                 ring::Residues values) const {
  std::size_t at = offset(part, term, limb);
  for (std::size_t i = 0; i < values.size(); i += lane_group, at += group_words_) {
    std::memcpy(&values[i], &words_[at], lane_group * sizeof(std::uint32_t));
  }
}

ring::ConstResidues Bundle::slab(std::size_t index) const {
  return std::span(words_).subspan(index * slabs_.words, slabs_.words);
}

ring::Residues Bundle::writable_slab(std::size_t index) {
  return std::span(words_).subspan(index * slabs_.words, slabs_.words);
}

void Bundle::write_slab(ByteWriter& out, std::size_t index) const {
  ring::write_packed(out, slab(index), context_->ring()[slabs_.limb(index)]);
}

void Bundle::read_slab(ByteReader& in, std::size_t index) {
  ring::read_packed(in, writable_slab(index), context_->ring()[slabs_.limb(index)]);
}

void Bundle::add(const Bundle& other, std::size_t slots) {
  const ring::Ring& ring = context_->ring();
  Buffer<std::int64_t> monomial(ring.degree(), 0);
  monomial.at(slots * context_->layout().width) = 1;
  Buffer<std::uint32_t> shift(ring.words());
  ring.evaluate(shift, monomial);
  ring.prepare(shift);

  PerWorker<Buffer<std::uint32_t>> factors([&] { return Buffer<std::uint32_t>(slabs_.words); });
  parallel_for(slabs_.count, [&](std::size_t index, std::size_t worker) {
    Buffer<std::uint32_t>& factor = factors[worker];
    for (std::size_t group = 0; group < slabs_.groups; ++group) {
      for (std::size_t row = 0; row < group_words_; row += lane_group) {
        std::memcpy(&factor[group * group_words_ + row],
                    &shift[(index * slabs_.groups + group) * lane_group],
                    lane_group * sizeof(std::uint32_t));
      }
    }
    ring[slabs_.limb(index)].multiply(writable_slab(index), other.slab(index), factor, slab(index));
  });
}

std::size_t packed_slab_size(const Context& context, std::size_t slab) {
  const Slabs slabs(context);
  return ring::packed_size(slabs.words, context.ring()[slabs.limb(slab)].prime());
}

std::size_t packed_bundle_size(const Context& context) {
  std::size_t size = 0;
  for (std::size_t slab = 0, count = Slabs(context).count; slab < count; ++slab) {
    size += packed_slab_size(context, slab);
  }
  return size;
}

}  // namespace fetool::bgv
