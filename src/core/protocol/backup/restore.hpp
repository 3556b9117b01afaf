#pragma once

#include <filesystem>

#include "core/protocol/protocol.hpp"

namespace fetool::backup {

struct Restored {
  std::string made;                  // When the backup was, as RFC 3339 writes it.
  std::vector<std::string> parties;  // Their folders' names; for one party's backup, its own.
  // The gallery that it replaced had been re-keyed since.
  bool undid_rekeying = false;
  // What the parties still lack, as the refusal that a search would meet.
  std::optional<Error> lacking;
};

// Makes `target` the folder that `file` is a backup of, whole or not at all. It replaces another
// party's files only with `force`. Other parties whose folders lie beside it are told.
Restored restore(const Protocol& protocol, FileReader& file, Passphrase& passphrase,
                 const std::string& target, bool force);

}  // namespace fetool::backup
