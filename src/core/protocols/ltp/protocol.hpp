#pragma once

#include "core/protocol/protocol.hpp"

namespace fetool::ltp {

// 1:1 face login from images, in which the server holds no decryption key.
const Protocol& protocol();

}  // namespace fetool::ltp
