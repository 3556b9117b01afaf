#pragma once

#include "core/protocol/protocol.hpp"

namespace fetool::shade {

// 1:1 login in which a device can do nothing but show a template.
const Protocol& protocol();

}  // namespace fetool::shade
