#include "core/protocol/routes/connection.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <filesystem>
#include <thread>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/error.hpp"
#include "core/base/output_file.hpp"

namespace fetool::routes {
namespace {

int milliseconds_until(Clock::time_point deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  return static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, INT32_MAX));
}

// Binds or connects a new socket. A socket's address holds only a short path, so a longer one is
// reached through its open folder. The result is closed, with errno set, if that fails.
Descriptor unix_socket(const std::string& path, int (*attach)(int, const sockaddr*, socklen_t)) {
  sockaddr_un address{.sun_family = AF_UNIX};
  Descriptor folder;
  std::string name = path;
  if (name.size() >= sizeof address.sun_path) {
    folder = Descriptor(open(folder_of(path).c_str(), O_PATH | O_DIRECTORY));
    name = fmt::format("/proc/self/fd/{}/{}", folder.number(),
                       std::filesystem::path(path).filename().string());
  }
  if (name.size() >= sizeof address.sun_path) {
    throw usage_error("{}: is too long a name for a socket", path);
  }
  std::ranges::copy(name, address.sun_path);
  Descriptor made(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0));
  if (attach(made.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    const int cause = errno;
    made = Descriptor();
    folder = Descriptor();
    errno = cause;
  }
  return made;
}

// The command gets `socket` as its standard input and output, and none of this process's other
// files, which may hold locks.
pid_t start(const std::vector<std::string>& command, const Descriptor& socket,
            const std::string& name) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) {
    words.push_back(const_cast<char*>(word.c_str()));
  }
  words.push_back(nullptr);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, socket.number(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, socket.number(), STDOUT_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  // A group of its own, so that all that it starts can be stopped with it.
  posix_spawnattr_t settings;
  posix_spawnattr_init(&settings);
  sigset_t none;
  sigemptyset(&none);
  sigset_t broken_pipe = none;
  sigaddset(&broken_pipe, SIGPIPE);
  posix_spawnattr_setsigmask(&settings, &none);
  posix_spawnattr_setsigdefault(&settings, &broken_pipe);
  posix_spawnattr_setflags(&settings,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);
  pid_t process = 0;
  const int failure =
      posix_spawnp(&process, words.front(), &files, &settings, words.data(), environ);
  posix_spawnattr_destroy(&settings);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) {
    errno = failure;
    throw system_failure(name, "run " + command.front());
  }
  return process;
}

}  // namespace

Connection::Connection(Descriptor in, Descriptor out, std::string name)
    : in_(std::move(in)), out_(std::move(out)), name_(std::move(name)) {}

Connection::Connection(const store::Route& route) : name_("the route to " + route.peer) {
  if (!route.socket.empty()) {
    in_ = unix_socket(route.socket, connect);
    if (!in_.is_open()) {
      throw system_failure(name_, "connect to " + route.socket);
    }
  } else {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) {
      throw system_failure(name_, "make a socket");
    }
    in_ = Descriptor(ends[0]);
    command_ = start(route.command, Descriptor(ends[1]), name_);
  }
  out_ = Descriptor(dup(in_.number()));
}

// A command ends when its input does. One that stays is stuck, and nothing waits for it.
Connection::~Connection() {
  in_ = Descriptor();
  out_ = Descriptor();
  const auto patience = Clock::now() + std::chrono::seconds(2);
  while (command_ != 0 && waitpid(command_, nullptr, WNOHANG) == 0) {
    if (Clock::now() > patience) {
      kill(-command_, SIGKILL);
    }
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

void Connection::wait_until_ready(int descriptor, short event) const {
  pollfd watched{descriptor, event};
  if (Clock::now() >= deadline || poll(&watched, 1, milliseconds_until(deadline)) == 0) {
    throw Error(Failure::system, fmt::format("{}: did not answer in time", name_));
  }
}

void Connection::write(ByteView bytes) {
  while (!bytes.empty()) {
    wait_until_ready(out_.number(), POLLOUT);
    ssize_t sent = send(out_.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && errno == ENOTSOCK) {
      // A pipe that is ready takes this much at once. Its flags are other processes' too, and stay.
      sent = ::write(out_.number(), bytes.data(), std::min<std::size_t>(bytes.size(), PIPE_BUF));
    }
    if (sent < 0 && errno != EAGAIN && errno != EINTR) {
      throw Error(Failure::system, fmt::format("{}: was cut off", name_));
    }
    bytes = bytes.subspan(std::max<ssize_t>(sent, 0));
  }
}

void Connection::read(std::span<std::uint8_t> into) {
  if (awaited_ && !into.empty()) {
    into.front() = *std::exchange(awaited_, std::nullopt);
    into = into.subspan(1);
  }
  while (!into.empty()) {
    wait_until_ready(in_.number(), POLLIN);
    const ssize_t got = ::read(in_.number(), into.data(), into.size());
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR)) {
      throw Error(Failure::system, fmt::format("{}: was cut off", name_));
    }
    into = into.subspan(std::max<ssize_t>(got, 0));
  }
}

void Connection::copy_to(Sink& sink, std::uint64_t size) {
  Bytes block(std::min<std::uint64_t>(size, std::size_t{1} << 18));
  for (; size > 0; size -= block.size()) {
    block.resize(std::min<std::uint64_t>(size, block.size()));
    read(block);
    sink.write(block);
    deadline += time_for(block.size());
  }
}

bool Connection::await(int stop) {
  while (true) {
    std::array<pollfd, 2> watched{{{in_.number(), POLLIN}, {stop, POLLIN}}};
    if (poll(watched.data(), watched.size(), milliseconds_until(deadline)) == 0 ||
        watched[1].revents != 0) {
      return false;
    }
    std::uint8_t first = 0;
    const ssize_t got = ::read(in_.number(), &first, 1);
    if (got >= 0 || (errno != EAGAIN && errno != EINTR)) {
      awaited_ = first;
      return got == 1;
    }
  }
}

bool Connection::is_idle() const {
  pollfd watched{in_.number(), POLLIN};
  return poll(&watched, 1, 0) == 0;
}

Descriptor listen_at(const std::string& path) {
  if (std::filesystem::is_socket(path)) {
    if (unix_socket(path, connect).is_open() || errno != ECONNREFUSED) {
      throw usage_error("{}: is being served already", path);
    }
    std::filesystem::remove(path);
  } else if (std::filesystem::exists(std::filesystem::symlink_status(path))) {
    throw usage_error("{}: is in the way, and is not a socket", path);
  }
  Descriptor listener = unix_socket(path, bind);
  if (!listener.is_open() || listen(listener.number(), SOMAXCONN) != 0) {
    throw system_failure(path, "listen");
  }
  return listener;
}

}  // namespace fetool::routes
