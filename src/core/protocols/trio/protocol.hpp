#pragma once

#include "core/protocol/protocol.hpp"

namespace fetool::trio {

// 1:N search on three servers that hold secret shares, and check the gate's probes.
const Protocol& protocol();

}  // namespace fetool::trio
