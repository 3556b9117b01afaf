#include "core/schemes/bgv/decrypt.hpp"

#include <algorithm>

namespace fetool::bgv {

Decryptor::Decryptor(const Context& context, const KeyShare& share)
    : context_(&context),
      share_(&share),
      residues_(context.ring().words(), 0),
      polynomial_(context.ring().degree()) {}

void Decryptor::share_scores(const EncryptedScores& scores, std::span<std::uint32_t> out) {
  const ring::Ring& ring = context_->ring();
  const std::size_t run = scores.constants.size() / ring.limbs();
  for (std::size_t limb = 0; limb < ring.limbs(); ++limb) {
    const ring::ConstResidues c1 = ring.limb(scores.terms, ring.limbs() + limb);
    const ring::ConstResidues c2 = ring.limb(scores.terms, 2 * ring.limbs() + limb);
    ring[limb].multiply(polynomial_, c1, ring.limb(share_->linear, limb));
    ring[limb].multiply(polynomial_, c2, ring.limb(share_->square, limb), polynomial_);
    ring[limb].inverse(polynomial_);
    const ring::Residues picked = std::span(residues_).subspan(limb * run, run);
    for (std::size_t i = 0; i < scores.slots.size(); ++i) {
      picked[i] = polynomial_[scores.slots[i] * context_->layout().width];
    }
    if (share_->holder == 0) {
      ring[limb].add(picked, picked, std::span(scores.constants).subspan(limb * run, run));
    }
  }
  context_->reduce_centred(out, std::span(residues_).first(scores.constants.size()));
}

void Decryptor::share_templates(const Bundle& block, std::size_t part, const Slots& slots,
                                std::span<std::int32_t> rows) {
  const ring::Ring& ring = context_->ring();
  for (std::size_t limb = 0; limb < ring.limbs(); ++limb) {
    const ring::Residues sum = ring.limb(residues_, limb);
    block.get(part, 1, limb, sum);
    ring[limb].multiply(sum, sum, ring.limb(share_->linear, limb));
    if (share_->holder == 0) {
      block.get(part, 0, limb, polynomial_);
      ring[limb].add(sum, sum, polynomial_);
    }
    ring[limb].inverse(sum);
  }
  context_->reduce_centred(polynomial_, residues_);

  const Layout& layout = context_->layout();
  const std::size_t first = part * layout.width;
  for (std::size_t row = 0; row < slots.size(); ++row) {
    std::copy_n(&polynomial_[slots[row] * layout.width],
                std::min(layout.width, layout.length - first), &rows[row * layout.length + first]);
  }
}

}  // namespace fetool::bgv
