#pragma once

#include "core/protocol/protocol.hpp"

namespace fetool::monchi {

// 1:N identification in which two holders share the key, and only a gate learns who matches.
const Protocol& protocol();

}  // namespace fetool::monchi
