#pragma once

#include "core/biometrics/quantiser.hpp"
#include "core/schemes/shade/table.hpp"

namespace fetool::shade {

// For embeddings, rounded to integers: x live, and y enrolled. For cosine the counters are <x, y>
// and |x|^2. For a distance there is one, |x|^2 - 2 <x, y> + |y|^2. Its last term is the constant
// row, as a device would not choose it.
//
// A row for every value of an entry would be too many at the precision that scores need. So an
// entry is two digits, x = M a + b, and is three choices: a, b and their sum c. Then
//
//   x^2 = M (M - 1) a^2 + (1 - M) b^2 + M c^2.
//
// Each entry has one more counter, a + b - c. It is in the tag but not in the row, so the tag of a
// sum fits only if all of those are 0. Whatever a device chooses is thus a vector, or fails.
class VectorTable final : public Table {
 public:
  explicit VectorTable(const embedding::Quantiser& quantiser);

  // These two are bad input for a vector that the quantiser refuses.
  Share tabulate(std::span<const double> enrolled, const Seed& alpha_seed) const;
  Choices choose(std::span<const double> live) const;
  // Nothing for the cosine of a vector of zeros.
  std::optional<double> score(const Counters& sum) const;

  // The same for integers. The live ones are at most largest_entry() in size.
  Share tabulate(std::span<const std::int64_t> enrolled, const Seed& alpha_seed) const;
  Choices choose(std::span<const std::int64_t> live) const;
  std::int64_t largest_entry() const { return largest_entry_; }

  void write_rows(const Share& share, const ot::Batch& batch, std::uint32_t option,
                  WordSpan rows) const override;
  void write_constant(const Share& share, WordSpan row) const override;

 private:
  // What one option of one digit adds to x, to x^2 and to a + b - c.
  struct Terms {
    std::int64_t value;
    std::int64_t square;
    std::int64_t check;
  };
  Terms terms_of(std::size_t digit, std::int64_t option) const;

  embedding::Quantiser live_;
  embedding::Quantiser enrolled_;
  std::int64_t largest_entry_;
  int digit_bits_ = 1;       // M is 2 to this power.
  std::int64_t least_high_;  // The a, and so the c, of option 0.
};

}  // namespace fetool::shade
