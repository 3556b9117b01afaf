#pragma once

#include <functional>

#include "core/functions/stateful_key.hpp"

// A client encrypts one vector under a label, since two would reveal their difference. For the
// same reason, the authority of a sum issues one key under it.
namespace fetool::functions {

// Refused by policy if a ciphertext has been let out under the label.
void require_open_label(StatefulKey& key, const std::string& label);

// Binds the label for good to `x`, which is any bytes that stand for what is to be let out under
// it. False if it is bound to others. Otherwise that is on the disk, and the key has its mark.
[[nodiscard]] bool bind_label(StatefulKey& key, const std::string& label, ByteView x);

// Binds the label to `x`, durably, and only then calls `deliver`, which lets the ciphertext out.
// Until a delivery has ended well, the same vector may be tried again, as a second ciphertext of it
// shows nothing new. So a full disk or a crash does not cost the round. All else is refused.
void spend_label(StatefulKey& key, const std::string& label, ByteView x,
                 const std::function<void()>& deliver);

}  // namespace fetool::functions
