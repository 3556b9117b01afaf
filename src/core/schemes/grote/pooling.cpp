#include "core/schemes/grote/pooling.hpp"

#include <cmath>

#include "core/base/parallel.hpp"
#include "core/schemes/ckks/arithmetic.hpp"
#include "core/schemes/ckks/polynomials.hpp"

namespace fetool::grote {
namespace {

// Zeroes slots, by a product with 0s and 1s that leaves every result at one scale.
class Masker {
 public:
  Masker(const Scheme& scheme, double scale) : scheme_(scheme), scale_(scale) {}

  // Keeps the slots place(first), ..., place(end - 1).
  template <class Place>
  ckks::Ciphertext keep(const ckks::Ciphertext& sums, std::size_t first, std::size_t end,
                        Place place) const {
    ckks::Slots mask(scheme_.layout.slots);
    for (std::size_t index = first; index < end; ++index) {
      mask[place(index)] = 1;
    }
    return ckks::multiply_plain(scheme_.context, ckks::view_of(sums), mask, sums.limbs, scale_);
  }

 private:
  const Scheme& scheme_;
  double scale_;
};

}  // namespace

ckks::Ciphertext pool(const Scheme& scheme, const ckks::Evaluator& evaluator, const Sheets& sheets,
                      std::size_t primes, double scale) {
  const Layout& layout = scheme.layout;
  const ckks::Context& context = scheme.context;
  const std::size_t width = layout.columns;
  const std::size_t limbs = pooling_limbs(scheme.parameters);
  const double masked_scale = scale * context.divisor(limbs, limbs - primes);
  const Masker masker(scheme, masked_scale);

  Sheets row_sums(sheets.size());
  parallel_for(sheets.size(), [&](std::size_t sheet, std::size_t /*worker*/) {
    if (auto sums = sheets[sheet]) {
      evaluator.sum_slots(*sums, 1, width);
      row_sums[sheet] = masker.keep(*sums, 0, layout.sheet_size / width,
                                    [&](std::size_t row) { return row * width; });
    }
  });
  // By Horner's rule, each sheet's rows move one slot further down than those of the last.
  std::optional<ckks::Ciphertext> rows;
  std::optional<ckks::Ciphertext> columns;
  for (std::size_t sheet = sheets.size(); sheet-- > 0;) {
    if (rows) {
      rows = evaluator.rotate(*rows, 1);
    }
    if (sheets[sheet] && rows) {
      ckks::add_multiple(context, *rows, *row_sums[sheet], 1);
      ckks::add_multiple(context, *columns, *sheets[sheet], 1);
    } else if (sheets[sheet]) {
      rows = std::move(row_sums[sheet]);
      columns = sheets[sheet];
    }
  }

  ckks::Ciphertext pools = rows.value();
  const auto column_slot = [&](std::size_t column) { return layout.column_slot(column % width); };
  evaluator.sum_slots(*columns, width, layout.slots);
  ckks::add_multiple(context, pools, masker.keep(*columns, 1, width / 2 + 1, column_slot), 1);
  const ckks::Ciphertext upper = evaluator.rotate(*columns, width / 2);
  ckks::add_multiple(context, pools, masker.keep(upper, width / 2 + 1, width + 1, column_slot), 1);

  if (scheme.parameters.pooling == Pooling::power) {
    evaluator.sum_slots(*columns, 1, width);
    const auto rest_slot = [&](std::size_t row) { return layout.rest_slot(row); };
    ckks::add_multiple(context, pools,
                       masker.keep(*columns, 0, scheme.parameters.rows(), rest_slot), 1);
    ckks::add_multiple(context, pools, evaluator.rotate(*rows, layout.sheets), -1);
  }
  return evaluator.reduce(std::move(pools), primes);
}

// Constant factors cost nothing here: they only change what a ciphertext's scale is taken to be.
// So work back from the steady scale that the step needs. The last factor, 2, is for the real part.
double comparison_scale(const Scheme& scheme, const Comparison& comparison) {
  std::size_t limbs = 1 + comparison.depth;
  double scale = scheme.context.steady_scale(limbs) * 2 / (1 + 2 * comparison.margin);
  for (std::size_t index = comparison.folds.size(); index-- > 0;) {
    const auto [b, primes] = comparison.folds[index];
    scale = std::sqrt(scale * scheme.context.divisor(limbs + primes, limbs) * 4) / b;
    limbs += primes;
  }
  return scale / Comparison::range / 2;
}

ckks::Ciphertext compare_pools(const ckks::Evaluator& evaluator, const Comparison& comparison,
                               std::span<const double> step, ckks::Ciphertext sums, double scale) {
  const ckks::Context& context = evaluator.context();
  ckks::Ciphertext u = std::move(sums);
  // Off the real line, a polynomial of so high a degree would magnify the noise of a large sum.
  evaluator.keep_real_part(u);
  u.scale *= Comparison::range;
  for (const Comparison::Fold& fold : comparison.folds) {
    ckks::Ciphertext rest = ckks::make_zero(context, u.limbs, u.scale);
    ckks::add_constant(context, rest, fold.b);
    ckks::add_multiple(context, rest, u, -1);
    u = evaluator.reduce(ckks::multiply(context, u, rest), fold.primes);
    u.scale *= fold.b * fold.b / 4;
  }
  ckks::add_constant(context, u, -0.5);
  u.scale *= (1 + 2 * comparison.margin) / 2;
  return ckks::evaluate_series(evaluator, std::move(u), step, scale);
}

}  // namespace fetool::grote
