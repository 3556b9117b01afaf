#pragma once

#include "core/format/sodium.hpp"
#include "core/store/database.hpp"

namespace fetool::store {

// A monchi holder's attempt to encrypt the gallery under a new key. Its output stays readable under
// that key even if the attempt is dropped. So a key serves one state of the gallery only, or a
// person who was removed between two attempts would outlive the re-keying.
struct Rekeying {
  std::string key;
  std::int64_t generation;      // Of that key.
  std::int64_t old_generation;  // Of the gallery's. Attempts up to it are forgotten.
  Digest gallery;

  // Records the attempt, durably. False if the key has served another gallery, or if it is not
  // recorded although the holder has met it.
  bool begin(const Database& database, bool has_met_key) const;
};

}  // namespace fetool::store
