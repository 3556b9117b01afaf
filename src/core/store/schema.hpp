#pragma once

#include <cstdint>
#include <vector>

namespace fetool::store {

class Database;

// The tables of one kind of store, as the steps that make them. Step n takes a store from version
// n - 1 to n. A new store runs them all from nothing, and an older one those that it lacks, in one
// transaction and with foreign keys off. A change is a new step at the end: one that has been
// released is never edited.
struct Schema {
  using Step = void (*)(const Database&);

  std::int64_t application_id;  // Tells this kind of file from any other SQLite database.
  std::vector<Step> steps;
};

// "FETL". In version 1, a KEY.state has it too.
constexpr std::int64_t party_application_id = 0x4645544c;

// A party's state.db. Every party has every table, and leaves empty those that it does not use.
const Schema& party_schema();
// The KEY.state beside a key.
const Schema& key_schema();

}  // namespace fetool::store
