#pragma once

#include "core/protocol/protocol.hpp"
#include "core/store/restores.hpp"

// What keeps a one-time key from serving twice when parties are restored.
namespace fetool::monchi {

// "holder-0:5f3a…,holder-1:…", as a pool and the command line have them.
std::string to_text(const store::Epochs& epochs);
std::optional<store::Epochs> epochs_from_text(std::string_view text);

// A refusal that a pool which names these epochs would mend.
Error needs_new_pool(const std::string& text, const store::Epochs& epochs, std::int64_t searches,
                     std::int64_t templates);

// Holders draw their epochs, and the dealer and the server move on to numbers that are unused.
std::optional<Error> after_restore(const Setup& setup, std::span<const StoreAtRestore> stores);

}  // namespace fetool::monchi
