#pragma once

#include <functional>

#include "cli/input/vector_reader.hpp"

namespace fetool {

// Hands rows to `take`, end to end and `batch_size` values at a time, but for the last batch.
// `read` gets the batch to append to, and a function to call after each row.
template <class Value, class Read, class Take>
void gather_batches(std::size_t batch_size, Read read, Take take) {
  SecretBuffer<Value> batch;
  read(batch, [&] {
    if (batch.size() == batch_size) {
      take(batch);
      batch.clear();
    }
  });
  if (!batch.empty()) {
    take(batch);
  }
}

// Gives each of a command's rows in turn, in units, with the reader that stands at it.
using TakeRow = std::function<void(std::span<const std::int64_t>, const input::VectorReader&)>;
using RowSource = std::function<void(const TakeRow&)>;

// Batches of up to `most_rows` of those, each of which has `length` entries.
template <class Value, class Take>
void in_batches(const RowSource& rows, std::size_t length, std::size_t most_rows, Take take) {
  const auto read = [&](SecretBuffer<Value>& batch, const auto& end_row) {
    rows([&](auto row, const input::VectorReader& /*reader*/) {
      batch.insert(batch.end(), row.begin(), row.end());
      end_row();
    });
  };
  gather_batches<Value>(most_rows * length, read, std::move(take));
}

}  // namespace fetool
