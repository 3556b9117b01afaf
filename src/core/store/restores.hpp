#pragma once

#include <map>
#include <optional>

#include "core/store/database.hpp"

// A restored store has forgotten all that it did since its backup. So it withdraws whatever it may
// have used in that time. The caller holds a Transaction around any change.
namespace fetool::store {

struct Restore {
  std::int64_t wall;  // When it was, in milliseconds since 1970.
  bool unchecked;     // monchi's server has yet to learn which one-time keys are left.
};

std::optional<Restore> last_restore(const Database& database);

// Records a restore, and withdraws open challenges, awaited responses and unfinished re-keyings.
// Freshness refuses the probes and answers that are older.
void note_restore(const Database& database);

// A number that the clock gives, and that one-time keys which count from 0 or from an earlier such
// number have not reached, unless a million were used each second.
std::int64_t unused_key_number();

// By holder. A restored holder draws an epoch, and takes only pools that name it. Those were dealt
// after the restore, so it has used none of their keys.
using Epochs = std::map<std::string, std::string, std::less<>>;

Epochs epochs_in(const Database& database);
// False, with nothing changed, if it was known.
bool note_epoch(const Database& database, const std::string& holder, const std::string& epoch,
                std::int64_t serial = 0);
// Whether `named` has every one of `wanted`.
bool names_all(const Epochs& named, const Epochs& wanted);

}  // namespace fetool::store
