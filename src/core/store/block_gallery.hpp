#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "core/store/bulk_files.hpp"
#include "core/store/id_rules.hpp"

namespace fetool::store {

// Where a block's file lies, and its kind.
constexpr std::string_view gallery_folder = "gallery";
constexpr std::string_view gallery_block_kind = "gallery-block";

struct GalleryBlock {
  std::int64_t file;
  std::uint32_t used;               // Slots from here on are empty. Below, they are live or dead.
  std::vector<std::uint32_t> live;  // In rising order.
  std::int64_t number = 0;          // At the server.
  bool starts_layer = false;        // See GalleryFormat::arrange.
};

// Some of a gallery's templates: the blocks that hold them, and an id for each live slot in turn.
struct Roster {
  std::vector<GalleryBlock> blocks;
  std::vector<std::string> ids;
};

// Encrypted templates that share ciphertexts, a block to a file. The database maps each template to
// an id and a position, which is block * slots_per_block + slot. Removing a template leaves its
// position dead, and a dead position is not used again; a block's file is deleted once none of its
// positions is live.
//
// While this object lives, no other process changes the gallery. Changes take effect together on
// commit, or not at all.
class BlockGallery {
 public:
  // Once, at setup.
  static void create(const Database& database, const std::string& key_name);
  // Of the key that the templates are encrypted under.
  static std::string key_name(const Database& database);
  static std::int64_t live_positions(const Database& database);
  static std::int64_t dead_positions(const Database& database);

  BlockGallery(const Database& database, const Setup& setup, std::size_t slots_per_block,
               Access access);

  std::string key_name() const { return key_name(database_); }
  // Also forgets the enrolments, which are all under older keys.
  void set_key_name(const std::string& name) const;
  // False if an enrolment of this name has been taken under the gallery's key.
  bool take_enrolment(const std::string& name) const;

  // Rises with every commit.
  std::int64_t revision() const;
  Roster roster() const;
  // The same without the ids.
  std::vector<GalleryBlock> blocks() const;
  // Of one person. An unknown id is bad input.
  Roster roster_of(const std::string& id) const;
  // Of the blocks whose number is `shard` modulo `shards`, so that a change to one block moves no
  // other.
  Roster roster_of_shard(std::size_t shard, std::size_t shards) const;
  FileReader open(const GalleryBlock& block) const { return files_.open(block.file); }

  // Writes a block that has the new templates in a row from `first_slot`, and all that `earlier`
  // held. For a new block `earlier` is null and `first_slot` is 0.
  using WriteBlock = std::function<void(FileWriter&, FileReader* earlier, std::size_t first_slot)>;

  // Puts up to a block of templates in the fullest block that has room for them all, so at most
  // one block is ever half empty or more. Returns the position of the first; the others follow it.
  std::int64_t add(std::size_t templates, const WriteBlock& write);
  // The same for templates whose slots are fixed. Slots that this skips count as dead.
  std::int64_t add_at(std::size_t first_slot, std::size_t templates, const WriteBlock& write);
  // Makes a new position live. Within one enrolment an id may come again, with another template.
  // One that is not as `mode` expects is bad input. So, on commit, is a new one that new_ids.hpp
  // refuses.
  void name(std::int64_t position, const std::string& id, Enrolling mode);
  // Between two enrolments of one change.
  void next_enrolment() { ++enrolment_; }
  // Returns how many templates the person had. An unknown id is bad input.
  std::size_t remove(const std::string& id);
  // Moves the same people, in their order, to the positions from 0 on. `write` writes each new
  // block in turn, and can still open the old ones.
  void close_gaps(const std::function<void(FileWriter&)>& write);
  void commit();

 private:
  // Rising. An unknown id is bad input.
  std::vector<std::int64_t> positions_of(const std::string& id) const;
  // With their copies, once.
  void compare_ids() const;
  // Into the fullest block whose slots are free from `latest` on, and at `earliest` or after.
  std::int64_t place(std::int64_t earliest, std::int64_t latest, std::int64_t count,
                     const WriteBlock& write);

  const Database& database_;
  std::int64_t slots_;
  BulkFiles files_;
  std::size_t enrolment_ = 0;
  std::unordered_map<std::string, std::size_t> added_;  // By which enrolment.
  std::vector<std::string> new_ids_;
  mutable bool ids_compared_ = false;
};

}  // namespace fetool::store
