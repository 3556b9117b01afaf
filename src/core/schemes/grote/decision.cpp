#include "core/schemes/grote/decision.hpp"

#include <cmath>

#include "core/base/declassify.hpp"

namespace fetool::grote {
namespace {

// Indicators are tallied without branching, since only the decision is meant to be seen.
struct Tally {
  std::size_t lit = 0;
  std::size_t index = 0;  // Of the lit one, if there is just one.
  double lit_value = 0;
  double total = 0;

  void add(std::size_t at, double value) {
    const auto is_lit = static_cast<std::size_t>(value > 0.5);
    lit += is_lit;
    index += is_lit * at;
    lit_value += static_cast<double>(is_lit) * value;
    total += value;
  }
};

}  // namespace

Decision read_indicators(const Parameters& parameters, std::span<const ckks::Slot> slots) {
  const Layout layout(parameters);
  const bool exact = parameters.pooling == Pooling::exact;
  Tally rows;
  Tally columns;
  double rest = 0;
  for (std::size_t row = 0; row < parameters.rows(); ++row) {
    const double value = slots[layout.row_slot(row)].real();
    rows.add(row, value);
    rest += static_cast<double>(value > 0.5) * slots[layout.rest_slot(row)].real();
  }
  for (std::size_t column = 0; column < layout.columns; ++column) {
    columns.add(column, slots[layout.column_slot(column)].real());
  }
  // Indicators are real. Noise from a comparison that overflowed is not, and need not be small.
  std::size_t wild = 0;
  for (const ckks::Slot& slot : slots) {
    wild += static_cast<std::size_t>(std::abs(slot.imag()) > 0.25);
    wild += static_cast<std::size_t>(!exact) *
            static_cast<std::size_t>(std::abs(slot.real() - 0.5) > 0.75);
  }
  if (declassified(wild + rows.lit + columns.lit == 0)) {
    return {Outcome::no_match};
  }
  // Scores inside the band can add up to light a stranger's row and column. But then what lights
  // the column lies outside the row, and these two tests see it there.
  const bool alone = exact ? rows.lit_value + columns.lit_value - rows.total > 0.5 : rest < 0.25;
  const std::size_t doubts =
      wild | (rows.lit ^ 1) | (columns.lit ^ 1) | static_cast<std::size_t>(!alone);
  if (declassified(doubts == 0)) {
    return {Outcome::match, declassified(rows.index * layout.columns + columns.index)};
  }
  return {Outcome::ambiguous};
}

Decision decide(const Scheme& scheme, const ckks::SecretKey& key,
                const ckks::Ciphertext& indicators, std::size_t grid) {
  Decision decision =
      read_indicators(scheme.parameters, ckks::decrypt(scheme.context, key, indicators));
  decision.position += decision.outcome == Outcome::match ? grid * scheme.parameters.grid : 0;
  return decision;
}

Decision combine(const Decision& a, const Decision& b) {
  if (a.outcome == Outcome::no_match || b.outcome == Outcome::no_match) {
    return a.outcome == Outcome::no_match ? b : a;
  }
  return {Outcome::ambiguous};
}

}  // namespace fetool::grote
