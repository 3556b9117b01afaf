#include "core/store/slot_counter.hpp"

namespace fetool::store {

void SlotCounter::create(const Database& database) {
  database.run("INSERT INTO provider VALUES (0)");
}

void SlotCounter::go_to(std::size_t slot) {
  database_.run("UPDATE provider SET next_slot = ?", static_cast<std::int64_t>(slot));
}

std::size_t SlotCounter::take(std::size_t count, std::size_t slots_per_block) {
  const std::size_t next = database_.integer("SELECT next_slot FROM provider");
  go_to((next + count) % slots_per_block);
  return next % slots_per_block;
}

}  // namespace fetool::store
