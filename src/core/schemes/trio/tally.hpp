#pragma once

#include <deque>
#include <mutex>

#include "core/schemes/trio/comparer.hpp"
#include "core/schemes/trio/hit_table.hpp"

namespace fetool::trio {

// What the gate gets from A or B. The two have the same salt.
struct Tables {
  std::uint64_t salt = 0;
  Cells cells;  // A table for each probe in turn.
};

// Turns A's or B's shares of the results into its tables.
class Tally {
 public:
  // `keys` are the search's.
  Tally(Slicing slicing, Keys keys, std::size_t id_words);

  // For each slice once, from any worker of a parallel_for. `ids` has a line for each row, and a
  // row whose line starts with a zero byte matches nothing. Ids that do not fit are bad input.
  void add(std::size_t slice, const Bits& results, std::string_view ids, std::size_t worker);
  Tables finish() const;

 private:
  struct Table {
    Table(std::size_t id_words, std::uint64_t salt) : hits(id_words, salt) {}
    HitTable hits;
    std::mutex lock;
  };

  Slicing slicing_;
  Keys keys_;
  std::size_t id_words_;
  std::uint64_t salt_ = 0;
  // Where the probes are few, several for each, so that threads need not wait.
  std::size_t copies_;
  std::deque<Table> tables_;
};

// The gate's step: for each probe the people that it matches, or nothing if they are too many.
using Hits = std::vector<std::optional<std::vector<std::string>>>;
Hits find_hits(const Tables& from_a, const Tables& from_b, std::size_t id_words);

}  // namespace fetool::trio
