#pragma once

#include "core/workflows/common/integer_task.hpp"

namespace fetool {

// Hands the rows of the call's inputs to `take`, end to end and up to `most_rows` at a time.
// Returns the number of rows.
template <class Value, class Take>
std::uint64_t in_batches(Call& call, std::size_t length, const input::IntegerRange& range,
                         std::size_t most_rows, Take take) {
  SecretBuffer<Value> batch;
  const std::uint64_t rows = for_each_row(call, length, range, [&](auto row) {
    batch.insert(batch.end(), row.begin(), row.end());
    if (batch.size() == most_rows * length) {
      take(batch);
      batch.clear();
    }
  });
  if (!batch.empty()) {
    take(batch);
  }
  return rows;
}

}  // namespace fetool
