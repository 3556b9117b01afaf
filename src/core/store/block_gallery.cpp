#include "core/store/block_gallery.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/store/copies.hpp"
#include "core/store/id_errors.hpp"
#include "core/store/new_ids.hpp"

namespace fetool::store {
namespace {

constexpr BulkFiles::Folder gallery_files{gallery_folder, gallery_block_kind,
                                          "SELECT file FROM blocks"};

// Takes templates by rising position.
class RosterBuilder {
 public:
  RosterBuilder(const Database& database, std::int64_t slots)
      : database_(database), slots_(slots) {}

  void add(std::int64_t position, std::string_view id) {
    add(position);
    roster_.ids.emplace_back(id);
  }

  void add(std::int64_t position) {
    if (roster_.blocks.empty() || position / slots_ != number_) {
      number_ = position / slots_;
      Query row = database_.query("SELECT file, used FROM blocks WHERE block = ?", number_);
      GalleryBlock& block = roster_.blocks.emplace_back();
      block.number = number_;
      if (row.next()) {
        block.file = row.integer(0);
        block.used = static_cast<std::uint32_t>(row.count(1, slots_));
      }
    }
    if (position < 0 || position % slots_ >= roster_.blocks.back().used) {
      throw bad_input("{}: damaged: position {} is in no block", database_.path(), position);
    }
    roster_.blocks.back().live.push_back(static_cast<std::uint32_t>(position % slots_));
  }
  Roster take() { return std::move(roster_); }

 private:
  const Database& database_;
  std::int64_t slots_;
  std::int64_t number_ = 0;
  Roster roster_;
};

}  // namespace

void BlockGallery::create(const Database& database, const std::string& key_name) {
  database.run("INSERT INTO revision VALUES (0)");
  database.run("INSERT INTO server (key_name) VALUES (?)", key_name);
}

std::string BlockGallery::key_name(const Database& database) {
  Query row = database.query("SELECT key_name FROM server");
  row.next();
  return row.text(0);
}

BlockGallery::BlockGallery(const Database& database, const Setup& setup,
                           std::size_t slots_per_block, Access access)
    : database_(database),
      slots_(static_cast<std::int64_t>(slots_per_block)),
      files_(database, setup, gallery_files, access) {}

void BlockGallery::set_key_name(const std::string& name) const {
  database_.run("UPDATE server SET key_name = ?", name);
  database_.run("DELETE FROM enrolments");
}

bool BlockGallery::take_enrolment(const std::string& name) const {
  if (has_row(database_, "enrolments", "name = ?1", name)) {
    return false;
  }
  database_.run("INSERT INTO enrolments VALUES (?)", name);
  return true;
}

std::int64_t BlockGallery::revision() const {
  return database_.integer("SELECT revision FROM revision");
}

Roster BlockGallery::roster() const {
  RosterBuilder roster(database_, slots_);
  for_each_id(database_, "positions",
              [&](std::int64_t position, std::string_view id) { roster.add(position, id); });
  return roster.take();
}

std::vector<GalleryBlock> BlockGallery::blocks() const {
  RosterBuilder roster(database_, slots_);
  for_each_id(database_, "positions",
              [&](std::int64_t position, std::string_view /*id*/) { roster.add(position); });
  return roster.take().blocks;
}

std::vector<std::int64_t> BlockGallery::positions_of(const std::string& id) const {
  std::vector<std::int64_t> positions = rowids_of(database_, "positions", id);
  if (positions.empty()) {
    throw not_enrolled(id);
  }
  return positions;
}

Roster BlockGallery::roster_of(const std::string& id) const {
  RosterBuilder roster(database_, slots_);
  for (const std::int64_t position : positions_of(id)) {
    roster.add(position, id);
  }
  return roster.take();
}

Roster BlockGallery::roster_of_shard(std::size_t shard, std::size_t shards) const {
  compare_ids();
  RosterBuilder roster(database_, slots_);
  for (Query rows = database_.query("SELECT position, id FROM blocks CROSS JOIN positions"
                                    "  ON position >= block * ?1 AND position < (block + 1) * ?1"
                                    "  WHERE block % ?2 = ?3 ORDER BY block, position",
                                    slots_, static_cast<std::int64_t>(shards),
                                    static_cast<std::int64_t>(shard));
       rows.next();) {
    roster.add(rows.integer(0), rows.text(1));
  }
  return roster.take();
}

void BlockGallery::compare_ids() const {
  if (!ids_compared_) {
    for_each_id(database_, "positions", [](std::int64_t, std::string_view) {});
    ids_compared_ = true;
  }
}

std::int64_t BlockGallery::live_positions(const Database& database) {
  return database.integer("SELECT count(*) FROM positions");
}

std::int64_t BlockGallery::dead_positions(const Database& database) {
  return database.integer(
      "SELECT (SELECT coalesce(sum(used), 0) FROM blocks) - (SELECT count(*) FROM positions)");
}

std::int64_t BlockGallery::add(std::size_t templates, const WriteBlock& write) {
  const auto count = static_cast<std::int64_t>(templates);
  return place(0, slots_ - count, count, write);
}

std::int64_t BlockGallery::add_at(std::size_t first_slot, std::size_t templates,
                                  const WriteBlock& write) {
  const auto first = static_cast<std::int64_t>(first_slot);
  return place(first, first, static_cast<std::int64_t>(templates), write);
}

std::int64_t BlockGallery::place(std::int64_t earliest, std::int64_t latest, std::int64_t count,
                                 const WriteBlock& write) {
  if (count == 0 || earliest + count > slots_) {
    throw std::length_error("templates for one block");
  }
  std::int64_t number = 0;
  std::int64_t used = earliest;
  std::optional<FileReader> earlier;
  if (Query room = database_.query(
          "SELECT block, used, file FROM blocks WHERE used <= ? ORDER BY used DESC LIMIT 1",
          latest);
      room.next()) {
    number = room.count(0);
    used = std::max(earliest, room.count(1));
    earlier.emplace(files_.open(room.integer(2)));
  } else {
    number = database_.integer("SELECT coalesce(max(block) + 1, 0) FROM blocks");
  }
  if (number > INT32_MAX ||
      database_
          .query("SELECT 1 FROM positions WHERE position >= ? AND position < ?",
                 number * slots_ + used, (number + 1) * slots_)
          .next()) {
    throw bad_input("{}: damaged: block {} does not fit its positions", database_.path(), number);
  }
  const std::int64_t file =
      files_.write([&](FileWriter& out) { write(out, earlier ? &*earlier : nullptr, used); });
  database_.run("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?)", number, file, used + count);
  return number * slots_ + used;
}

void BlockGallery::name(std::int64_t position, const std::string& id, Enrolling mode) {
  const auto [added, is_first] = added_.emplace(id, enrolment_);
  if (mode != Enrolling::add && added->second != enrolment_) {
    throw bad_input("the id {} is there twice", in_quotes(id));
  }
  if (mode == Enrolling::add || !is_first) {
    if (positions_of(id).size() >= most_samples) {
      throw too_many_samples(id);
    }
  } else if (database_.run("INSERT INTO positions SELECT ?1, ?2 WHERE NOT EXISTS"
                           " (SELECT 1 FROM positions WHERE id = ?2)",
                           position, id) > 0) {
    new_ids_.push_back(id);
    return;
  } else if (mode == Enrolling::replace) {
    remove(id);
  } else {
    throw enrolled_already(id);
  }
  database_.run("INSERT INTO positions VALUES (?, ?)", position, id);
}

std::size_t BlockGallery::remove(const std::string& id) {
  compare_ids();  // Or a damaged id could leave one of the person's templates in the search.
  const std::size_t templates = positions_of(id).size();
  database_.run("DELETE FROM positions WHERE id = ?", id);
  return templates;
}

void BlockGallery::close_gaps(const std::function<void(FileWriter&)>& write) {
  const std::vector<GalleryBlock> old = blocks();
  std::int64_t next = 0;
  // By rising position, so that each moves to one that is free.
  for (const GalleryBlock& block : old) {
    for (const std::uint32_t slot : block.live) {
      if (const std::int64_t position = block.number * slots_ + slot; position != next) {
        database_.run("UPDATE positions SET position = ? WHERE position = ?", next, position);
      }
      ++next;
    }
  }
  database_.run("DELETE FROM blocks");
  for (std::int64_t first = 0; first < next; first += slots_) {
    database_.run("INSERT INTO blocks VALUES (?, ?, ?)", first / slots_, files_.write(write),
                  std::min(slots_, next - first));
  }
}

void BlockGallery::commit() {
  check_new_ids(database_, "positions", new_ids_);
  const std::int64_t emptied = database_.run(
      "DELETE FROM blocks WHERE NOT EXISTS (SELECT 1 FROM positions"
      "  WHERE position >= block * ?1 AND position < (block + 1) * ?1)",
      slots_);
  if (emptied > 0) {
    compare_ids();  // A damaged position must not cost a block that is still in use.
  }
  database_.run("UPDATE revision SET revision = revision + 1");
  files_.commit();
}

}  // namespace fetool::store
