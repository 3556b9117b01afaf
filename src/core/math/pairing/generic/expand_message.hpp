#pragma once

#include <string_view>

#include "core/base/memory.hpp"

namespace fetool::pairing {

// expand_message_xmd of RFC 9380, with SHA-256. The domain has at most 255 bytes, and `size` is at
// most 8160.
SecretBytes expand_message(ByteView message, std::string_view domain, std::size_t size);

}  // namespace fetool::pairing
