#include "core/schemes/shade/rows.hpp"

#include "core/schemes/shade/field.hpp"

namespace fetool::shade {

RowFormat::RowFormat(std::size_t counters, std::int64_t largest)
    : counters_(counters), largest_(largest), lane_bits_(16) {
  while (largest >> (lane_bits_ - 1) != 0) {
    lane_bits_ *= 2;
  }
  words_ = divide_up(counters * lane_bits_, 64) + 1;
  for (std::size_t bit = lane_bits_ - 1; bit < 64; bit += lane_bits_) {
    top_bits_ |= std::uint64_t{1} << bit;
  }
}

inline void RowFormat::add_masked(std::uint64_t* row, const std::uint64_t* other,
                                  std::uint64_t mask) const {
  const RowFormat format = *this;  // Which no store can change.
  const std::size_t tag = words_ - 1;
  for (std::size_t word = 0; word < tag; ++word) {
    row[word] = format.add_lanes(row[word], other[word] & mask);
  }
  row[tag] = field::add(field::reduce(row[tag]), field::reduce(other[tag] & mask));
}

void RowFormat::add(WordSpan rows, WordView others) const {
  for (std::size_t start = 0; start < rows.size(); start += words_) {
    add_masked(&rows[start], &others[start], ~std::uint64_t{0});
  }
}

void RowFormat::subtract(WordSpan rows, WordView others) const {
  const RowFormat format = *this;
  for (std::size_t start = 0; start < rows.size(); start += format.words_) {
    const std::size_t tag = start + format.words_ - 1;
    for (std::size_t word = start; word < tag; ++word) {
      rows[word] = format.subtract_lanes(rows[word], others[word]);
    }
    rows[tag] = field::subtract(field::reduce(rows[tag]), field::reduce(others[tag]));
  }
}

void RowFormat::add_all(WordSpan sum, WordView rows) const {
  for (std::size_t start = 0; start < rows.size(); start += words_) {
    add_masked(sum.data(), &rows[start], ~std::uint64_t{0});
  }
}

void RowFormat::add_chosen(WordSpan sum, WordView rows, std::span<const std::uint32_t> choices,
                           std::uint32_t option) const {
  for (std::size_t i = 0; i < choices.size(); ++i) {
    const std::uint64_t is_chosen = (std::uint64_t{choices[i] ^ option} - 1) >> 63;
    add_masked(sum.data(), &rows[i * words_], 0 - is_chosen);
  }
}

Counters RowFormat::lift(WordView row) const {
  Counters counters(counters_);
  for (std::size_t lane = 0; lane < counters_; ++lane) {
    const std::size_t bit = lane * lane_bits_;
    const std::uint64_t at_top = row[bit / 64] >> bit % 64 << (64 - lane_bits_);
    counters[lane] = static_cast<std::int64_t>(at_top) >> (64 - lane_bits_);
  }
  return counters;
}

}  // namespace fetool::shade
