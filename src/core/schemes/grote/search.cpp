#include "core/schemes/grote/search.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/schemes/ckks/polynomials.hpp"

namespace fetool::grote {
namespace {

// Calls work(index) for each ciphertext that is there.
template <class Work>
void for_each_present(const Sheets& sheets, Work work) {
  std::vector<std::size_t> present;
  for (std::size_t index = 0; index < sheets.size(); ++index) {
    if (sheets[index]) {
      present.push_back(index);
    }
  }
  parallel_for(present.size(), [&](std::size_t i, std::size_t /*worker*/) { work(present[i]); });
}

}  // namespace

ckks::CiphertextView diagonal_of(const Scheme& scheme, ring::ConstResidues block,
                                 std::size_t diagonal) {
  const std::size_t words = scheme.part_words();
  return {{block.subspan(2 * diagonal * words, words),
           block.subspan((2 * diagonal + 1) * words, words)},
          input_scale};
}

double result_scale(const Parameters& parameters) {
  return input_scale / 8 / static_cast<double>(Layout(parameters).sheets);
}

Searcher::Searcher(const Scheme& scheme, const ckks::SwitchingKeys& keys)
    : scheme_(scheme), evaluator_(scheme.context, keys) {
  if (scheme.parameters.pooling == Pooling::power) {
    comparison_ = derive_comparison(scheme.parameters);
  }
  ckks::Step step = comparison_
                        ? ckks::fit_step(comparison_->shape, std::size_t{1} << comparison_->depth)
                        : ckks::fit_step(exact_shape(scheme.parameters), exact_terms);
  // Setup asked for 1. Another processor's last bits can end the exchange a little further on.
  if (step.excess > 1.05) {
    throw bad_input("no polynomial resolves the band from {} to {}", scheme.parameters.band.low,
                    scheme.parameters.band.high);
  }
  step_ = std::move(step.series);
}

Searcher::Probe Searcher::prepare(const ckks::Ciphertext& probe) const {
  return evaluator_.rotations(probe, scheme_.layout.diagonals);
}

ckks::Ciphertext Searcher::score(const Probe& probe, const Block& block) const {
  std::vector<ckks::CiphertextView> diagonals;
  std::vector<ckks::CiphertextView> rotations;
  for (std::size_t k = 0; k < probe.size(); ++k) {
    diagonals.push_back(diagonal_of(scheme_, block.words, k));
    rotations.push_back(ckks::view_of(probe[k]));
  }
  ckks::Ciphertext sum = evaluator_.reduce(
      ckks::inner_product(scheme_.context, diagonals, rotations, scheme_.context.top()));
  evaluator_.sum_slots(sum, scheme_.layout.stride, scheme_.layout.slots);
  return sum;
}

// Gives (score + shift) * factor in live positions and 0 in all others, less an offset. For the
// step that makes an empty position a score of -1; for the power, nothing at all.
std::optional<ckks::Ciphertext> Searcher::merge(Sheets scores,
                                                std::span<const Block> blocks) const {
  const ckks::Context& context = scheme_.context;
  const Parameters& parameters = scheme_.parameters;
  const double shift = comparison_ ? parameters.power().shift : 1;
  const double factor = comparison_ ? parameters.power().factor : domain_factor(parameters);
  const std::size_t limbs = context.top() - 1;
  const double scale = context.steady_scale(limbs - 1) * context.divisor(limbs, limbs - 1) / 2;
  for_each_present(scores, [&](std::size_t index) {
    ckks::Slots mask(scheme_.layout.slots);
    for (std::size_t position = 0; position < blocks[index].live.size(); ++position) {
      mask[index * scheme_.layout.block_size + position] =
          blocks[index].live[position] ? factor : 0;
    }
    ckks::add_constant(context, *scores[index], shift);
    scores[index] =
        ckks::multiply_plain(context, ckks::view_of(*scores[index]), mask, limbs, scale);
  });
  std::erase_if(scores, [](const auto& masked) { return !masked; });
  if (scores.empty()) {
    return std::nullopt;
  }
  ckks::Ciphertext& merged = *scores[0];
  for (std::size_t index = 1; index < scores.size(); ++index) {
    ckks::add_multiple(context, merged, *scores[index], 1);
  }
  evaluator_.keep_real_part(merged);
  ckks::add_constant(context, merged, comparison_ ? 0 : -factor);
  return evaluator_.reduce(std::move(merged));
}

ckks::Ciphertext Searcher::test(ckks::Ciphertext scores) const {
  if (!comparison_) {
    return ckks::evaluate_series(evaluator_, std::move(scores), step_, input_scale);
  }
  // The power stays at the square of the scale, where rescaling's noise cannot swamp it.
  const ckks::Ciphertext root =
      ckks::raise(evaluator_, std::move(scores), scheme_.parameters.alpha / 2);
  ckks::Ciphertext power = ckks::multiply(scheme_.context, root, root);
  evaluator_.relinearise(power);
  return power;
}

ckks::Ciphertext Searcher::search(const Probe& probe, std::span<const Block> blocks,
                                  const Observer& observer) const {
  const auto finished = [&](Stage stage, const Sheets& made) {
    if (observer) {
      observer(stage, made);
    }
  };
  const std::size_t per_sheet = scheme_.layout.sheet_size / scheme_.layout.block_size;
  Sheets sheets(divide_up(blocks.size(), per_sheet));
  for (std::size_t sheet = 0; sheet < sheets.size(); ++sheet) {
    const auto own =
        blocks.subspan(sheet * per_sheet, std::min(per_sheet, blocks.size() - sheet * per_sheet));
    Sheets scores(own.size());
    for (std::size_t index = 0; index < own.size(); ++index) {
      if (std::ranges::count(own[index].live, true) > 0) {
        scores[index].emplace();
      }
    }
    for_each_present(scores, [&](std::size_t index) { scores[index] = score(probe, own[index]); });
    finished(Stage::similarity, scores);
    sheets[sheet] = merge(std::move(scores), own);
    finished(Stage::merge, sheets);
  }
  for_each_present(sheets,
                   [&](std::size_t sheet) { sheets[sheet] = test(std::move(*sheets[sheet])); });
  finished(comparison_ ? Stage::power : Stage::comparison, sheets);

  const double scale = result_scale(scheme_.parameters);
  sheets = {comparison_ ? pool(scheme_, evaluator_, sheets, comparison_->pooling_primes,
                               comparison_scale(scheme_, *comparison_))
                        : pool(scheme_, evaluator_, sheets, 1, scale)};
  finished(Stage::pooling, sheets);
  if (comparison_) {
    sheets[0] = compare_pools(evaluator_, *comparison_, step_, std::move(*sheets[0]), scale);
    finished(Stage::comparison, sheets);
  }
  return std::move(*sheets[0]);
}

}  // namespace fetool::grote
