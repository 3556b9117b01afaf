#pragma once

#include "core/protocol/protocol.hpp"

namespace fetool::grote {

// 1:N identification on a single server, which compares under encryption.
const Protocol& protocol();

}  // namespace fetool::grote
