#include "core/schemes/rlwe/encryption.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/base/parallel.hpp"
#include "core/base/progress.hpp"
#include "core/schemes/rlwe/masks.hpp"

namespace fetool::rlwe {
namespace {

// One cache line of each input vector; it also makes a task's entries whole vectors.
constexpr std::size_t rows_per_task = kernels::lane_group;

// Entries first_row onwards of every vector, in the ciphertext's order.
void gather_messages(std::span<std::int32_t> out, std::span<const std::int32_t> vectors,
                     std::size_t length, std::size_t first_row, std::size_t rows) {
  const std::size_t count = vectors.size() / length;
  if (rows == rows_per_task) {
    kernels::active().gather_columns(out.data(), &vectors[first_row], length, count);
    return;
  }
  for (std::size_t j = 0; j < count; ++j) {
    for (std::size_t i = 0; i < rows; ++i) {
      out[i * count + j] = vectors[j * length + first_row + i];
    }
  }
  std::ranges::fill(out.subspan(rows * count), 0);
}

// Makes the ct_i = pk_i r + f_i + floor(q / K) x_i, rows_per_task of them at a time.
class EntryMaker {
 public:
  EntryMaker(const Scheme& scheme, const PublicKey& key, const SecretBuffer<std::int64_t>& r,
             std::span<const std::int32_t> vectors, Ciphertext& ciphertext)
      : scheme_(scheme),
        key_(key),
        vectors_(vectors),
        ciphertext_(ciphertext),
        count_(ciphertext.count),
        rows_at_once_(count_ % kernels::ntt_block == 0 ? 1 : rows_per_task),
        mask_stride_(rows_at_once_ * count_ + scheme.ring.degree()),
        scratch_([this] {
          return Scratch{SecretBuffer<std::int32_t>(rows_per_task * count_),
                         SecretBuffer<std::int64_t>(scheme_.ring.degree()),
                         SecretBuffer<std::uint32_t>(mask_stride_ * scheme_.ring.limbs())};
        }) {
    if (SeedMasks::serves(scheme, key, count_)) {
      seed_masks_.emplace(scheme, key, r, count_);
    } else {
      row_masks_.emplace(scheme.ring, r, count_);
    }
  }

  void make(std::size_t first_row, std::size_t rows, random::NoiseStream noise,
            std::size_t worker) {
    const Parameters& p = scheme_.parameters;
    Scratch& work = scratch_[worker];
    gather_messages(work.messages, vectors_, p.length, first_row, rows);
    check_within(work.messages, p.bound_x);
    for (std::size_t i = 0; i < rows; i += rows_at_once_) {
      const std::size_t taken = std::min(rows_at_once_, rows - i);
      make_masks(work.masks, first_row + i, taken, worker);
      write_entries((first_row + i) * count_, taken * count_, &work.messages[i * count_], noise,
                    work);
    }
  }

 private:
  struct Scratch {
    SecretBuffer<std::int32_t> messages;
    SecretBuffer<std::int64_t> noise;
    SecretBuffer<std::uint32_t> masks;
  };

  void make_masks(ring::Residues masks, std::size_t first_row, std::size_t rows,
                  std::size_t worker) const {
    const std::size_t limbs = scheme_.ring.limbs();
    if (seed_masks_) {
      seed_masks_->make(masks, mask_stride_, first_row, rows, worker);
    }
    for (std::size_t i = 0; row_masks_ && i < rows; ++i) {
      const ring::ConstResidues public_row = key_.row(first_row + i, worker);
      for (std::size_t limb = 0; limb < limbs; ++limb) {
        row_masks_->make(masks.subspan(limb * mask_stride_ + i * count_), public_row, limb);
      }
    }
    // What follows the last entry would be coefficients that are meant to be dropped.
    for (std::size_t limb = 0; limb < limbs; ++limb) {
      std::fill_n(&masks[limb * mask_stride_ + rows * count_], kernels::lane_group, 0);
    }
  }

  void write_entries(std::size_t start, std::size_t used, const std::int32_t* messages,
                     random::NoiseStream& noise, Scratch& work) const {
    const ring::Ring& ring = scheme_.ring;
    for (std::size_t done = 0; done < used; done += ring.degree()) {
      const std::size_t fresh = std::min(used - done, ring.degree());
      const std::size_t size = round_up(fresh, kernels::lane_group);
      noise.sample(scheme_.entry_noise, std::span(work.noise).first(fresh));
      std::ranges::fill(std::span(work.noise).first(size).subspan(fresh), 0);
      for (std::size_t limb = 0; limb < ring.limbs(); ++limb) {
        kernels::active().add_noisy_message(
            &ciphertext_.entries(limb)[start + done], &work.masks[limb * mask_stride_ + done],
            work.noise.data(), messages + done, scheme_.message_scale(limb), size,
            ring[limb].modulus());
      }
    }
  }

  const Scheme& scheme_;
  const PublicKey& key_;
  std::span<const std::int32_t> vectors_;
  Ciphertext& ciphertext_;
  std::size_t count_;
  std::size_t rows_at_once_;  // A long row of whole vectors goes alone, and stays in the cache.
  std::size_t mask_stride_;
  std::optional<SeedMasks> seed_masks_;  // One of these two.
  std::optional<RowMasks> row_masks_;
  PerWorker<Scratch> scratch_;
};

SecretBuffer<std::int64_t> sample_mask(const Scheme& scheme, const random::NoiseKey& noise,
                                       Purpose purpose) {
  SecretBuffer<std::int64_t> coefficients(scheme.ring.degree());
  random::NoiseStream(noise, purpose, 0).sample(scheme.mask_noise, coefficients);
  return coefficients;
}

// ct_0 = a r + f_0
void make_ct0(const Scheme& scheme, ring::Residues ct0, const Seed& a_seed,
              std::span<const std::int64_t> r, std::span<const std::int64_t> f0) {
  const ring::Ring& ring = scheme.ring;
  const Buffer<std::uint32_t> a = expand_a(scheme, a_seed);
  SecretBuffer<std::uint32_t> evaluated_r(ring.words());
  ring.evaluate(evaluated_r, r);
  ring.evaluate(ct0, f0);
  for (std::size_t i = 0; i < ring.limbs(); ++i) {
    ring[i].multiply(ring.limb(ct0, i), ring.limb(evaluated_r, i), ring.limb(a, i),
                     ring.limb(ct0, i));
  }
}

}  // namespace

Ciphertext::Ciphertext(const Scheme& scheme, std::size_t vector_count)
    : count(vector_count),
      limb_size(round_up(scheme.parameters.length * count, kernels::lane_group)),
      limb_stride(limb_size + kernels::lane_group) {
  if (count < 1 || count > scheme.ring.degree()) {
    throw std::length_error("a batch holds 1 to n vectors");
  }
  ct0.resize(scheme.ring.words());
  body.resize(limb_stride * scheme.ring.limbs());
  for (std::size_t limb = 1; limb <= scheme.ring.limbs(); ++limb) {
    std::fill_n(&body[limb * limb_stride - 2 * kernels::lane_group], 2 * kernels::lane_group, 0);
  }
}

Ciphertext encrypt(const Scheme& scheme, const PublicKey& key,
                   std::span<const std::int32_t> vectors, const Seed& randomness,
                   random::Expansion expansion) {
  const Parameters& p = scheme.parameters;
  const std::size_t count = vectors.size() / p.length;
  Ciphertext ciphertext(scheme, count);
  const random::NoiseKey noise(randomness, expansion);
  const SecretBuffer<std::int64_t> r = sample_mask(scheme, noise, for_r);
  EntryMaker entries(scheme, key, r, vectors, ciphertext);
  Progress progress("encrypting", p.length);
  parallel_for(1 + divide_up(p.length, rows_per_task), [&](std::size_t task, std::size_t worker) {
    if (task == 0) {
      make_ct0(scheme, ciphertext.ct0, key.a_seed, r, sample_mask(scheme, noise, for_f0));
      return;
    }
    const std::size_t first_row = (task - 1) * rows_per_task;
    const std::size_t rows = std::min(rows_per_task, p.length - first_row);
    entries.make(first_row, rows, random::NoiseStream(noise, for_f, task), worker);
    progress.advance(rows);
  });
  return ciphertext;
}

}  // namespace fetool::rlwe
