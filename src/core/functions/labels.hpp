#pragma once

#include <functional>

#include "core/functions/shape.hpp"
#include "core/functions/stateful_key.hpp"

// A client encrypts one vector under a label, since two would reveal their difference.
namespace fetool::functions {

// Refused by policy if a ciphertext has been let out under the label.
void require_open_label(StatefulKey& key, const std::string& label);

// Binds the label to `x`, durably, and only then calls `deliver`, which lets the ciphertext out.
// Until a delivery has ended well, the same vector may be tried again, as a second ciphertext of it
// shows nothing new. So a full disk or a crash does not cost the round. All else is refused.
void spend_label(StatefulKey& key, const std::string& label, Units x,
                 const std::function<void()>& deliver);

}  // namespace fetool::functions
