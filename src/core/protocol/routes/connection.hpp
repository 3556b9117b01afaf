#pragma once

#include <chrono>

#include <sys/types.h>

#include "core/base/descriptor.hpp"
#include "core/base/sink.hpp"
#include "core/store/routes.hpp"

namespace fetool::routes {

using Clock = std::chrono::steady_clock;

// A transfer earns this much more time, a second for each megabyte.
inline Clock::duration time_for(std::uint64_t bytes) {
  return std::chrono::microseconds(bytes);
}

// Bytes to and from another party. Whatever goes wrong with them is a failure of the system, and
// nothing waits past the deadline.
class Connection final : public Sink {
 public:
  // `name` is for errors.
  Connection(Descriptor in, Descriptor out, std::string name);
  // Connects to the socket, or starts the command.
  explicit Connection(const store::Route& route);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() override;

  const std::string& name() const { return name_; }
  Clock::time_point deadline;

  void write(ByteView bytes) override;
  void read(std::span<std::uint8_t> into);
  // The bytes put off the deadline as they come.
  void copy_to(Sink& sink, std::uint64_t size);

  // Waits for the other side to say something. False if it ends, or the deadline passes, or the
  // descriptor `stop` becomes readable first.
  bool await(int stop);
  // Whether a connection on which nothing is due is still there.
  bool is_idle() const;

 private:
  void wait_until_ready(int descriptor, short event) const;

  Descriptor in_;
  Descriptor out_;
  std::string name_;
  pid_t command_ = 0;
  std::optional<std::uint8_t> awaited_;  // The byte that await() has read.
};

// A socket that listens at this path, in place of one that nobody listens at any more.
Descriptor listen_at(const std::string& path);

}  // namespace fetool::routes
