#pragma once

#include "core/store/database.hpp"

namespace fetool::store {

// Where in a block grote's provider puts its next template. While this lives it holds a
// transaction, so slots that are taken stay free unless it is committed.
class SlotCounter {
 public:
  // Once, at setup.
  static void create(const Database& database);
  explicit SlotCounter(const Database& database) : database_(database), transaction_(database) {}

  // The first of `count` slots in a row, going round a block of `slots_per_block`.
  std::size_t take(std::size_t count, std::size_t slots_per_block);
  // For after a re-keying, which has closed the gaps.
  void go_to(std::size_t slot);
  void commit() { transaction_.commit(); }

 private:
  const Database& database_;
  Transaction transaction_;
};

}  // namespace fetool::store
