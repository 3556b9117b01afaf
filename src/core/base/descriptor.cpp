#include "core/base/descriptor.hpp"

#include <cerrno>

#include <poll.h>
#include <unistd.h>

#include "core/base/error.hpp"

namespace fetool {
namespace {

// A parent process may have left a shared pipe or terminal non-blocking.
bool worth_retrying(int descriptor, short event) {
  if (errno == EAGAIN) {
    pollfd wanted{descriptor, event, 0};
    poll(&wanted, 1, -1);
    return true;
  }
  return errno == EINTR;
}

}  // namespace

Descriptor::~Descriptor() {
  if (is_open()) {
    close(number_);
  }
}

std::size_t Descriptor::read_some(std::span<std::uint8_t> into, std::string_view name) const {
  while (true) {
    const ssize_t got = read(number_, into.data(), into.size());
    if (got >= 0) {
      return static_cast<std::size_t>(got);
    }
    if (!worth_retrying(number_, POLLIN)) {
      throw system_failure(name, "read");
    }
  }
}

void Descriptor::write_all(ByteView bytes, std::string_view name) const {
  while (!bytes.empty()) {
    const ssize_t written = write(number_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes = bytes.subspan(static_cast<std::size_t>(written));
    } else if (!worth_retrying(number_, POLLOUT)) {
      throw system_failure(name, "write");
    }
  }
}

void Descriptor::sync(std::string_view name) const {
  // EINVAL: this file system has nothing to flush.
  if (fsync(number_) != 0 && errno != EINVAL) {
    throw system_failure(name, "write");
  }
}

}  // namespace fetool
