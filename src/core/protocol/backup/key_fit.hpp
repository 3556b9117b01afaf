#pragma once

#include <deque>
#include <filesystem>

#include "core/protocol/protocol.hpp"

// A re-keying erases the old key, and so makes every earlier backup of the gallery useless, and
// every earlier backup of a party that holds a secret part of that key. Only a place that has both
// sides can tell.
namespace fetool::backup {

// Adds the keys of the other parties of the first key's setup, where their folders lie in `folder`
// under their roles' names. Devices do not count, nor does a folder that cannot be read.
void add_keys_beside(const Protocol& protocol, const std::filesystem::path& folder,
                     std::deque<FileReader>& keys);

// Bad input if the first key's party is the server and another has erased the key of its gallery,
// or if a restored party lacks that key. It asks for no passphrase but the first key's.
void require_keys_fit(const Protocol& protocol, std::deque<FileReader>& keys,
                      Passphrase& passphrase);

}  // namespace fetool::backup
