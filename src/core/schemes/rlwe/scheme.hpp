#pragma once

#include <optional>

#include "core/math/ring/ring.hpp"
#include "core/random/gaussian.hpp"
#include "core/schemes/rlwe/parameters.hpp"

namespace fetool::rlwe {

// What each stream of a seed is for. Stored seeds make the first four part of the file formats.
enum Purpose : std::uint16_t {
  for_public_seed = 1,
  for_a = 2,
  for_s = 3,
  for_e = 4,
  for_r = 5,
  for_f0 = 6,
  for_f = 7,
};

// Checked parameters, and all that is computed from them alone.
class Scheme {
 public:
  explicit Scheme(const Parameters& checked_on_entry);

  const Parameters parameters;
  const ring::Ring ring;
  const random::Gaussian key_noise;    // sigma1
  const random::Gaussian mask_noise;   // sigma2
  const random::Gaussian entry_noise;  // sigma3

  // floor(q / K), modulo one prime.
  kernels::Constant message_scale(std::size_t limb) const { return message_scales_[limb]; }

  // Rounds each d = floor(q / K) m + noise to its signed m. `noisy` holds an equal run of residues
  // for each prime, and is overwritten. False if any noise is beyond honest bounds.
  bool decode(ring::Residues noisy, std::span<std::int64_t> messages) const;

 private:
  std::vector<kernels::Constant> message_scales_;
  std::vector<kernels::Constant> inverse_cofactors_;
  std::vector<Uint128> reciprocals_;
  std::uint64_t tolerance_;
};

}  // namespace fetool::rlwe
