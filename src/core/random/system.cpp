#include "core/random/system.hpp"

#include <cerrno>

#include <sys/random.h>

#include "core/base/error.hpp"

namespace fetool::random {

void system_bytes(std::span<std::uint8_t> out) {
  // libsodium's randombytes_buf would abort here, and leave the user no message.
  while (!out.empty()) {
    const ssize_t got = getrandom(out.data(), out.size(), 0);
    if (got > 0) {
      out = out.subspan(static_cast<std::size_t>(got));
    } else if (got == 0 || errno != EINTR) {
      throw system_failure("the system's random generator", "read");
    }
  }
}

Seed fresh_seed() {
  Seed seed;
  system_bytes(seed);
  return seed;
}

}  // namespace fetool::random
