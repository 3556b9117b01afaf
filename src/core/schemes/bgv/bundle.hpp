#pragma once

#include "core/base/bytes.hpp"
#include "core/schemes/bgv/context.hpp"

namespace fetool::bgv {

// A bundle is cut into slabs, each within one limb and small enough for the cache. A slab is the
// unit that is packed, stored, checked and multiplied, so this cut is part of the file formats.
struct Slabs {
  explicit Slabs(const Context& context);

  std::size_t limb(std::size_t slab) const { return slab / per_limb; }

  std::size_t groups;  // In one slab. Bundle says what a group is.
  std::size_t words;   // In one slab.
  std::size_t per_limb;
  std::size_t count;
};

// The ciphertexts of every part of a probe, or of a block of templates, as evaluations. They are
// stored in the order in which a search reads them: limb by limb, and in a limb by groups. Group i
// has evaluations 16i to 16i + 15 of c0 and then of c1, for each part in turn.
class Bundle {
 public:
  // Its contents are yet to be set.
  explicit Bundle(const Context& context);

  // One limb of c0 (term 0) or c1 (term 1) of one part.
  void set(std::size_t part, std::size_t term, std::size_t limb, ring::ConstResidues values);
  void get(std::size_t part, std::size_t term, std::size_t limb, ring::Residues values) const;

  const Slabs& slabs() const { return slabs_; }
  ring::ConstResidues slab(std::size_t index) const;
  void write_slab(ByteWriter& out, std::size_t index) const;
  void read_slab(ByteReader& in, std::size_t index);

  // Adds the templates of `other`, moved up by `slots`. None of them may pass the end of the block.
  // Moving is a product with a power of X, which adds no noise; the variances of the two add up.
  void add(const Bundle& other, std::size_t slots);

 private:
  std::size_t offset(std::size_t part, std::size_t term, std::size_t limb) const;
  ring::Residues writable_slab(std::size_t index);

  const Context* context_;
  Slabs slabs_;
  std::size_t group_words_;
  Buffer<std::uint32_t> words_;
};

// The bytes of one packed slab, and of them all.
std::size_t packed_slab_size(const Context& context, std::size_t slab);
std::size_t packed_bundle_size(const Context& context);

}  // namespace fetool::bgv
