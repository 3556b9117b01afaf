#pragma once

#include <cstdint>
#include <vector>

namespace fetool::calibration {

// An error rate, with its 95% confidence interval.
struct Rate {
  std::uint64_t errors = 0;
  double value = 0;
  double low = 0;
  double high = 1;
};

// How many pairs of one class, genuine or impostor, are decided wrongly at each threshold.
//
// Pairs that share a person are not independent, so intervals come from the people: they are dealt
// into groups, and a jackknife leaves out one group at a time. Its variance says how many
// independent pairs the data is worth, and Wilson's interval is taken for that many.
class ErrorCurve {
 public:
  // counts[t] pairs first match at threshold t; the last count is of those that never match.
  using Counts = std::vector<std::uint64_t>;
  // `by_group` counts the pairs with a person in each group.
  ErrorCurve(bool genuine, Counts all, std::vector<Counts> by_group);

  std::uint64_t pairs() const { return pairs_; }
  std::uint64_t errors(std::size_t threshold) const { return errors_[threshold]; }
  double value(std::size_t threshold) const;
  Rate rate(std::size_t threshold) const;
  // The share of pairs that match.
  double matching(std::size_t threshold) const {
    return genuine_ ? 1 - value(threshold) : value(threshold);
  }

 private:
  struct Group {
    std::uint64_t pairs;
    Counts errors;
  };

  // The variance of the rate, over what it would be if pairs were independent.
  double design_effect(std::size_t threshold) const;
  // The same, at the nearest threshold that has this many errors.
  double design_effect_at(std::uint64_t errors) const;

  bool genuine_;
  std::uint64_t pairs_ = 0;
  Counts errors_;
  std::vector<Group> groups_;
  double quantile_ = 0;  // Of Student's t; 0 if there are too few people for an interval.
};

// The two-sided 95% quantile of Student's t.
double student_quantile(std::size_t degrees);

}  // namespace fetool::calibration
