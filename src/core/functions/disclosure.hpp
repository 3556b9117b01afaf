#pragma once

#include <optional>
#include <string>

#include "core/functions/row_span.hpp"
#include "core/functions/shape.hpp"

namespace fetool::functions {

// What the results of some rows of weights, taken together, tell of a plaintext. That depends only
// on the span of the rows, which is taken modulo a random prime of 30 bits: the rank is then wrong
// with a chance of about 2^-29, unless the weights are chosen against the check.
//
// A quadratic form x'Fx counts as its gradient (F + F')r at a random point r. By the Jacobian
// criterion, the rank of the gradients is the number of forms that are algebraically independent,
// and `length` of those leave x only a few values, such as its signs.
class Disclosure {
 public:
  // The seed picks the prime and the point. Only disclosures of one seed can be merged.
  Disclosure(const Shape& shape, const Seed& seed);

  void add(Units weights);
  void merge(const Disclosure& other);
  RowSpan& span() { return span_; }
  const RowSpan& span() const { return span_; }

  // Whether any rows at all could be a leak. The one entry of a vector of one is what a key is for.
  static bool can_leak(const Shape& shape) { return shape.entries() > 1; }

  // Each says what the rows would do, such as "give the whole vector away"; nothing if they are
  // harmless. The first looks at the rank alone and costs nothing.
  std::optional<std::string> leak_by_rank() const;
  std::optional<std::string> leak() const;

 private:
  RowSpan::Row residues(Units values) const;
  RowSpan::Row gradient(Units matrix) const;
  std::optional<std::size_t> client_alone() const;

  Shape shape_;
  RowSpan::Field field_;
  RowSpan span_;
  RowSpan::Row point_;
};

}  // namespace fetool::functions
