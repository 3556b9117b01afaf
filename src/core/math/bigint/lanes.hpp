#pragma once

#include "core/kernels/montgomery.hpp"
#include "core/math/bigint/limbs.hpp"

namespace fetool::bigint {

// Numbers side by side, as the kernels take them.
using Batch = SecretBuffer<std::uint64_t>;

// Arithmetic modulo one odd number in each lane. It has scratch space, so each thread needs its
// own.
class Lanes {
 public:
  // For moduli below 2^bits.
  Lanes(std::size_t bits, const kernels::MontgomeryKernels& kernels);

  const kernels::MontgomeryKernels& kernels() const { return *kernels_; }
  std::size_t count() const { return kernels_->lanes; }
  // The words that one number in every lane takes.
  std::size_t words() const { return size_ * count(); }
  // Montgomery's R is 2 to this power.
  std::size_t radix_bits() const { return size_ * digit_bits_; }

  void set_modulus(std::size_t lane, LimbView modulus);
  // See kernels::LaneModulus.
  void set_correction(std::size_t lane, LimbView correction);
  kernels::LaneModulus modulus();

  void load(std::uint64_t* number, std::size_t lane, LimbView value) const;
  void store(LimbSpan value, const std::uint64_t* number, std::size_t lane) const;

 private:
  const kernels::MontgomeryKernels* kernels_;
  unsigned digit_bits_;
  std::size_t size_;
  Batch digits_;
  Batch inverse_;
  Batch correction_;
  Batch scratch_;
};

}  // namespace fetool::bigint
