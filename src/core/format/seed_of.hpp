#pragma once

#include <algorithm>

#include "core/format/sodium.hpp"

namespace fetool {

// The same as digest_of, for a digest that is a key.
inline Seed seed_of(std::initializer_list<ByteView> parts) {
  Digest digest = digest_of(parts);
  Seed seed;
  std::ranges::copy(digest, seed.begin());
  wipe(digest.data(), digest.size());
  return seed;
}

}  // namespace fetool
