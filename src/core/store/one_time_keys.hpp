#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/format/sodium.hpp"
#include "core/store/bulk_files.hpp"

namespace fetool::store {

// The kind of a piece's file.
constexpr std::string_view pool_piece_kind = "pool-piece";

// The keys numbered from `first` up to, but not including, `end`.
struct KeyRange {
  std::int64_t first;
  std::int64_t end;

  std::int64_t size() const { return end - first; }
};

// The same keys from `first` on, in rising ranges that are not empty and do not touch.
std::vector<KeyRange> joined_from(std::int64_t first, std::vector<KeyRange> ranges);

// What a holder has left.
struct HeldKeys {
  std::int64_t next_key = 0;
  std::vector<KeyRange> ranges;
};

// Keys that were dealt together. Where two deals cover one number, the higher serial counts, so
// holders that have taken the same deals agree whatever the order in which they took them.
struct PoolDeal {
  std::string name;
  std::int64_t serial;
};

// Some of the keys of one piece of a deal.
struct PoolRun {
  KeyRange keys;
  std::int64_t piece_first;  // The number of the piece's first key.
  std::string deal;
  Bytes secret;
  std::int64_t file;
};

// A holder's pool. A range of numbers serves one exchange of two rounds: each round binds it to
// the digest of one input, durably, before the answer is given. The same input gets the stored
// answer again, and any other is refused by policy.
//
// While this object lives, no other process uses the pool. It makes one change.
class OneTimeKeys {
 public:
  // Older searches are forgotten, and every key before the oldest that is kept counts as used.
  static constexpr std::int64_t searches_kept = 256;

  // Once, at setup.
  static void create(const Database& database);
  // The first number after every search so far, and the keys that there are from it on.
  static std::int64_t next_key(const Database& database);
  static std::vector<KeyRange> ranges_left(const Database& database);
  static std::int64_t keys_left(const Database& database);
  static HeldKeys stock(const Database& database) {
    return {next_key(database), ranges_left(database)};
  }
  // For a backup: every key, and every record of one. The caller holds a Transaction.
  static void erase_all(const Database& database);
  static bool has_taken_a_deal(const Database& database);

  OneTimeKeys(const Database& database, const Setup& setup);

  // False, with nothing changed, if the deal has been taken before. `add_pieces` calls add_piece.
  bool take_deal(const PoolDeal& deal, const std::function<void()>& add_pieces);
  void add_piece(const PoolDeal& deal, KeyRange keys, ByteView secret, ByteView contents);

  // In order. They fall short of the range if some of its keys are not here.
  std::vector<PoolRun> runs(KeyRange keys) const;
  FileReader open(const PoolRun& run) const { return files_.open(run.file); }

  // The server has moved past these numbers, so keys_left counts none of them.
  void note_shortage(KeyRange keys);

  // Whether any of these numbers is bound to an exchange that is remembered.
  bool is_bound(KeyRange keys) const;

  // An empty range binds nothing. A search over shards has an exchange for each, which give the
  // search's first key, and are remembered and forgotten together.
  using MakeAnswer = std::function<Bytes()>;
  Bytes first_round(KeyRange keys, const Digest& input, const MakeAnswer& answer,
                    std::optional<std::int64_t> search_key = std::nullopt);
  // A piece is deleted once all of its keys have been through this round.
  Bytes second_round(KeyRange keys, const Digest& first_input, const Digest& input,
                     const MakeAnswer& answer);

 private:
  void forget_old_searches() const;

  const Database& database_;
  BulkFiles files_;
};

}  // namespace fetool::store
