#pragma once

#include <map>

#include "core/store/id_rules.hpp"
#include "core/store/share_blocks.hpp"

namespace fetool::store {

// One server's gallery of secret shares. The database lists the blocks, and only the blocks hold
// ids, so a search reads one row of it for each block.
//
// While this object lives, no other process changes the gallery. Changes take effect together on
// commit, or not at all.
class ShareGallery {
 public:
  struct State {
    std::string key;  // The name of the servers' keys, which a re-keying changes.
    Digest roster{};
    std::int64_t people = 0;
    std::int64_t rows = 0;
  };
  using Fill = std::function<void(ShareWriter&)>;

  // Once, at setup.
  static void create(const Database& database, const std::string& key);
  static State state(const Database& database);
  // The message of the last re-keying; empty if there is none.
  static Bytes key_update(const Database& database);

  ShareGallery(const Database& database, const Setup& setup, ShareFormat format, Access access);

  ShareBlocks blocks() const;

  // How many rows each of these people has.
  using Counts = std::map<std::string_view, std::size_t>;
  Counts count_rows(std::span<const std::string> ids) const;

  // `fill` writes a row for each id, under keys that start as `first` does. Bad input if the ids do
  // not suit the mode, or new_ids.hpp refuses one.
  void enrol(const RowKey& first, std::span<const std::string> ids, Enrolling mode,
             const Fill& fill);
  // Takes what count_rows gave.
  void remove(const Counts& people);
  // `fill` writes every row anew, and may read the old ones.
  void replace_all(std::int64_t people, const Fill& fill);

  // The enrolments that have been taken under the present keys. take_enrolment is false for those.
  std::vector<std::string> enrolments() const;
  bool take_enrolment(const std::string& name) const;
  // Also forgets the enrolments.
  void set_key(const std::string& key, ByteView update) const;

  void commit();

 private:
  // Puts what `fill` writes in the place of these blocks.
  void rewrite(std::span<const ShareBlock> old, const Fill& fill);
  void insert(const RowKey& first, const Fill& fill);

  const Database& database_;
  Setup setup_;
  ShareFormat format_;
  BulkFiles files_;
};

}  // namespace fetool::store
