#include "cli/routes/serve.hpp"

#include <csignal>
#include <set>

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/text.hpp"
#include "core/protocol/routes/service.hpp"

namespace fetool {
namespace {

// More callers than this wait for their turn.
constexpr std::size_t most_connections = 128;
// The first descriptor that systemd hands to a service: see sd_listen_fds(3).
constexpr int activation_descriptor = 3;

// From now on these signals only make the descriptor readable, so no step is cut short.
Descriptor watch_signals(std::initializer_list<int> numbers) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : numbers) {
    struct sigaction action{};
    // One that nohup has turned off stays off.
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) {
      sigaddset(&set, number);
    }
  }
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  Descriptor watch(signalfd(-1, &set, SFD_NONBLOCK));
  if (!watch.is_open()) {
    throw system_failure("serve", "watch for signals");
  }
  return watch;
}

bool was_activated() {
  const char* process = std::getenv("LISTEN_PID");
  return process != nullptr && parse_integer(process) == getpid();
}

bool is_listening(int socket) {
  int listening = 0;
  socklen_t size = sizeof listening;
  return getsockopt(socket, SOL_SOCKET, SO_ACCEPTCONN, &listening, &size) == 0 && listening != 0;
}

// Each connection has a process of its own. It starts with the party's keys unlocked and loaded,
// and nothing that goes wrong in it can reach another door.
class Listener {
 public:
  Listener(Party& party, Console& console, Descriptor socket, const Descriptor& stop)
      : party_(party), console_(console), socket_(std::move(socket)), stop_(stop) {}

  // Until it is told to stop. `stop_listening` then runs, before the connections are awaited.
  void run(const std::function<void()>& stop_listening) {
    while (true) {
      const int listening = children_.size() < most_connections ? socket_.number() : -1;
      std::array<pollfd, 3> watched{
          {{stop_.number(), POLLIN}, {ended_.number(), POLLIN}, {listening, POLLIN}}};
      poll(watched.data(), watched.size(), -1);
      if (watched[0].revents != 0) {
        break;
      }
      reap();
      if (watched[2].revents != 0) {
        accept_one();
      }
    }
    socket_ = Descriptor();
    stop_listening();
    for (const pid_t child : children_) {
      kill(child, SIGTERM);
    }
    for (const pid_t child : children_) {
      waitpid(child, nullptr, 0);
    }
  }

 private:
  void reap() {
    signalfd_siginfo ignored{};
    while (read(ended_.number(), &ignored, sizeof ignored) > 0) {
    }
    std::erase_if(children_, [](pid_t child) { return waitpid(child, nullptr, WNOHANG) != 0; });
  }

  void accept_one() {
    Descriptor connection(accept(socket_.number(), nullptr, nullptr));
    if (!connection.is_open()) {
      return;
    }
    try {
      party_.load_keys();     // They change with a re-keying.
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the caller is told of it
    }
    party_.close_store();  // SQLite's connections must not cross a fork.
    const pid_t child = fork();
    if (child == 0) {
      _exit(answer(std::move(connection)));
    }
    if (child < 0) {
      console_.warn(system_failure("serve", "start a process").what());
    } else {
      children_.insert(child);
    }
  }

  int answer(Descriptor socket) noexcept {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    socket_ = Descriptor();
    try {
      Descriptor out(dup(socket.number()));
      routes::Connection connection(std::move(socket), std::move(out), "a caller");
      if (const auto refusal = routes::serve(party_, connection, stop_.number())) {
        console_.warn(refusal->what());
      }
    } catch (const std::exception& error) {
      console_.warn(error.what());
    }
    return 0;
  }

  Party& party_;
  Console& console_;
  Descriptor socket_;
  const Descriptor& stop_;
  Descriptor ended_ = watch_signals({SIGCHLD});
  std::set<pid_t> children_;
};

}  // namespace

void serve(Call& call) {
  Site site(*call.workflow.protocol, call.keys, call.passphrase, false);
  Party& party = site.party(party_of(call.key().header()));
  party.database();
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
  const Descriptor stop = watch_signals({SIGTERM, SIGINT, SIGHUP});

  const auto path = call.options.text("socket");
  if (path || (was_activated() && is_listening(activation_descriptor))) {
    party.load_keys();
    Listener listener(party, call.console,
                      path ? routes::listen_at(*path) : Descriptor(activation_descriptor), stop);
    call.console.note(fmt::format("{} is listening", party.name()));
    listener.run([&] {
      if (path) {
        unlink(path->c_str());
      }
    });
    return;
  }
  const int in = was_activated() ? activation_descriptor : STDIN_FILENO;
  if (isatty(in) != 0) {
    throw usage_error("serve speaks to another party, not to a terminal")
        .with_hint("give --socket PATH, or run it as a route's command");
  }
  routes::Connection connection(Descriptor(dup(in)),
                                Descriptor(dup(was_activated() ? in : STDOUT_FILENO)), "a caller");
  // Standard error may be the caller's own, and the caller knows of a refusal or a broken route.
  try {
    if (const auto refusal = routes::serve(party, connection, stop.number())) {
      call.exit_status = static_cast<int>(refusal->failure());
    }
  } catch (const Error& error) {
    if (error.failure() != Failure::system) {
      throw;
    }
    call.exit_status = static_cast<int>(error.failure());
  }
}

}  // namespace fetool
