#include "core/schemes/shade/vector_table.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/schemes/shade/field.hpp"

namespace fetool::shade {
namespace {

// For cosine the enrolled vector's precision costs no rows, so it is this much finer.
constexpr double enrolled_refinement = 32;

// Both vectors have the same dither, so that equal ones are at a distance of 0. The difference of
// two entries is still right on average, and its error lies in an interval of length 1.
SecretBuffer<std::int64_t> round_checked(const embedding::Quantiser& quantiser,
                                         std::span<const double> values) {
  embedding::QuantisedVector rounded = quantiser.quantise(values, embedding::Side::enrolled);
  quantiser.check_rounding(values, rounded);
  return std::move(rounded.integers);
}

}  // namespace

VectorTable::VectorTable(const embedding::Quantiser& quantiser)
    : live_(quantiser),
      enrolled_(quantiser),
      largest_entry_(static_cast<std::int64_t>(std::ceil(quantiser.scale * quantiser.max_norm))) {
  // Rows are fewest where the two digits have about as many options.
  while (std::int64_t{1} << 2 * digit_bits_ < largest_entry_) {
    ++digit_bits_;
  }
  least_high_ = -largest_entry_ >> digit_bits_;
  const auto lows = std::uint32_t{1} << digit_bits_;
  const auto highs = static_cast<std::uint32_t>((largest_entry_ >> digit_bits_) - least_high_ + 1);
  for (const std::uint32_t options : {highs, lows, highs + lows - 1}) {
    plan.add(quantiser.length, options);
  }

  // The longest x that any choices make, and the longest y.
  enrolled_.scale *= quantiser.is_cosine() ? enrolled_refinement : 1;
  const double root = std::sqrt(static_cast<double>(quantiser.length));
  const double x = root * static_cast<double>(largest_entry_ + lows);
  const double y = enrolled_.scale * enrolled_.max_norm + root;
  format = quantiser.is_cosine() ? RowFormat(2, static_cast<std::int64_t>(x * std::max(x, y)) + 1)
                                 : RowFormat(1, static_cast<std::int64_t>((x + y) * (x + y)) + 1);
  cell_words = tag_count = quantiser.length + (quantiser.is_cosine() ? 0 : 1);
  alpha_count = format.counters() + quantiser.length;
}

Share VectorTable::tabulate(std::span<const double> enrolled, const Seed& alpha_seed) const {
  return tabulate(round_checked(enrolled_, enrolled), alpha_seed);
}

// A cell is a word, whose first lane has an entry of y or else |y|^2.
Share VectorTable::tabulate(std::span<const std::int64_t> enrolled, const Seed& alpha_seed) const {
  Share table = blank_table(alpha_seed);
  const std::int64_t squares =
      std::inner_product(enrolled.begin(), enrolled.end(), enrolled.begin(), std::int64_t{0});
  for (std::size_t i = 0; i < cell_words; ++i) {
    const std::int64_t value = i < live_.length ? enrolled[i] : squares;
    format.set_lane({&table.cells[i], 1}, 0, static_cast<std::uint64_t>(value));
    table.tags[i] = field::multiply(table.alpha[0], field::of_signed(value));
  }
  return table;
}

Choices VectorTable::choose(std::span<const double> live) const {
  embedding::Quantiser quantiser = live_;
  if (quantiser.is_cosine()) {
    // Length does not count, so the largest entry may take the whole range.
    double largest = 0;
    for (const double value : live) {
      largest = std::max(largest, std::abs(value));
    }
    quantiser.scale *= embedding::checked_norm(live) / largest;
  }
  return choose(round_checked(quantiser, live));
}

Choices VectorTable::choose(std::span<const std::int64_t> live) const {
  const std::size_t length = live_.length;
  Choices choices(3 * length);
  for (std::size_t i = 0; i < length; ++i) {
    choices[i] = static_cast<std::uint32_t>((live[i] >> digit_bits_) - least_high_);
    choices[length + i] = static_cast<std::uint32_t>(live[i] & ((1 << digit_bits_) - 1));
    choices[2 * length + i] = choices[i] + choices[length + i];
  }
  return choices;
}

std::optional<double> VectorTable::score(const Counters& sum) const {
  const auto first = static_cast<double>(sum[0]);
  if (!live_.is_cosine()) {
    return std::sqrt(first) / live_.scale;
  }
  if (sum[1] <= 0) {
    return std::nullopt;
  }
  return std::clamp(first / (enrolled_.scale * std::sqrt(static_cast<double>(sum[1]))), -1.0, 1.0);
}

VectorTable::Terms VectorTable::terms_of(std::size_t digit, std::int64_t option) const {
  const std::int64_t base = std::int64_t{1} << digit_bits_;
  const std::int64_t high = least_high_ + option;
  if (digit == 0) {
    return {base * high, base * (base - 1) * high * high, high};
  }
  return digit == 1 ? Terms{option, (1 - base) * option * option, option}
                    : Terms{0, base * high * high, -high};
}

// The terms that do not depend on y are all in the server's share, which has alpha to tag them.
void VectorTable::write_rows(const Share& share, const ot::Batch& batch, std::uint32_t option,
                             WordSpan rows) const {
  const Terms terms = terms_of(batch.first / live_.length, option);
  const bool is_servers = !share.alpha.empty();
  const std::size_t last = format.counters() - 1;
  const std::int64_t weight = live_.is_cosine() ? terms.value : -2 * terms.value;
  const auto square = static_cast<std::uint64_t>(is_servers ? terms.square : 0);
  const std::uint64_t square_tag =
      is_servers ? field::multiply(share.alpha[last], field::of_signed(terms.square)) : 0;
  for (std::size_t i = 0, entry = batch.first % live_.length; i < batch.count; ++i, ++entry) {
    const WordSpan row = rows.subspan(i * format.words(), format.words());
    const std::uint64_t product = static_cast<std::uint64_t>(weight) * share.cells[entry];
    if (live_.is_cosine()) {
      format.set_lane(row, 0, product);
      format.set_lane(row, 1, square);
    } else {
      format.set_lane(row, 0, product + square);
    }
    const std::uint64_t check_key = is_servers ? share.alpha[last + 1 + entry] : 0;
    row.back() =
        field::reduce_wide(Uint128{share.tags[entry]} * field::of_signed(weight) +
                           Uint128{check_key} * field::of_signed(terms.check) + square_tag);
  }
}

void VectorTable::write_constant(const Share& share, WordSpan row) const {
  if (!live_.is_cosine()) {
    format.set_lane(row, 0, share.cells.back());
    row.back() = share.tags.back();
  }
}

}  // namespace fetool::shade
