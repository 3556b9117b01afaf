#pragma once

#include "core/functions/disclosure.hpp"
#include "core/functions/stateful_key.hpp"

namespace fetool::functions {

// The rows of weights that one command issues under a key, judged together with all that were
// issued under it before. The state keeps only a basis of their span, encrypted under the key.
class IssuedRows {
 public:
  enum class Leaks { refuse, allow };

  // `label` is that of keys which serve only one round, and otherwise empty.
  IssuedRows(StatefulKey key, const Shape& shape, std::string label, Leaks leaks);

  // Refused by policy as soon as these rows are too many by themselves.
  void add(Units weights);

  // Records the rows durably, after which their keys may be let out. It is refused by policy, with
  // nothing recorded, if they are a leak by themselves or add anything to a leak.
  void record();

  // The rank of all the rows on record, once record() has run.
  std::size_t rank() const { return rank_; }
  // How many keys release 0.2.0 counted, whose rows are not on record.
  std::uint64_t unrecorded_keys() { return key_.state().counted_keys(label_); }

 private:
  Disclosure recorded_rows();
  void refuse_leak(const std::optional<std::string>& leak, bool with_earlier_rows) const;
  bool is_mark_due(std::size_t rank_before) const;
  SecretBytes row_context(std::size_t position) const;

  StatefulKey key_;
  Shape shape_;
  std::string label_;
  Leaks leaks_;
  Seed span_seed_;
  Seed storage_key_;
  Disclosure new_rows_;
  std::size_t rank_ = 0;
};

}  // namespace fetool::functions
