#include "cli/process.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string_view>

#include <fcntl.h>
#include <gmp.h>
#include <pthread.h>
#include <sodium.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/terminal.hpp"
#include "core/base/error.hpp"
#include "core/base/scratch_name.hpp"
#include "core/random/system.hpp"

namespace fetool::cli {
namespace {

pthread_t main_thread;

// Tidies up, then dies of the same signal, so that the shell sees what happened.
void on_interrupt(int number) {
  // Only the main thread writes files, and it must not go on while they are being removed.
  if (pthread_equal(pthread_self(), main_thread) == 0) {
    pthread_kill(main_thread, number);
    return;
  }
  restore_echo();
  remove_scratch_files();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

// For failures that cannot be thrown. It allocates nothing, and is safe in a signal handler.
[[noreturn]] void give_up(std::string_view line) noexcept {
  restore_echo();
  remove_scratch_files();
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), line.size());
  _exit(static_cast<int>(Failure::system));
}

// A mapped file that another process cuts short, or whose disk fails, raises this.
void on_lost_mapping(int /*number*/) {
  give_up("fetool: a file shrank, or its disk failed, while in use\n");
}

// When memory is short, even an exception or its message may be too much to allocate.
[[noreturn]] void on_terminate() {
  give_up(errno == ENOMEM ? "fetool: out of memory\n" : "fetool: internal error\n");
}

// Before the program's static objects are made, which allocates too.
[[gnu::constructor(101)]] void catch_termination() {
  std::set_terminate(on_terminate);
}

// GMP's own allocator aborts when it fails, and no exception may pass through GMP.
void* reallocate_for_gmp(void* block, std::size_t /*old_size*/, std::size_t size) {
  void* const moved = std::realloc(block, size);
  if (moved == nullptr) {
    give_up("fetool: out of memory\n");
  }
  return moved;
}

void* allocate_for_gmp(std::size_t size) {
  return reallocate_for_gmp(nullptr, 0, size);
}

// libsodium's own source aborts when it fails, and leaves unfinished outputs behind. No exception
// may pass through libsodium, so this one ends the command itself.
void draw_for_sodium(void* out, std::size_t size) noexcept {
  try {
    random::system_bytes({static_cast<std::uint8_t*>(out), size});
  } catch (const Error& error) {
    remove_scratch_files();
    std::fprintf(stderr, "fetool: %s\n", error.what());
    _exit(static_cast<int>(error.failure()));
  }
}

std::uint32_t word_for_sodium() noexcept {
  std::uint32_t word = 0;
  draw_for_sodium(&word, sizeof word);
  return word;
}

randombytes_implementation sodium_source{.implementation_name = [] { return "getrandom"; },
                                         .random = word_for_sodium,
                                         .buf = draw_for_sodium};

}  // namespace

void prepare_process() {
  // With a standard stream closed, the next file opened would take its number and its text. The
  // stand-in is opened the wrong way round, so that using it still fails.
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(standard, F_GETFD) == -1) {
      open("/dev/null", standard == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
  }
  // A core dump would hold keys, and Linux hands one to a crash reporter whatever the limit on its
  // size. This also keeps the user's other processes from attaching or reading this one's memory.
  prctl(PR_SET_DUMPABLE, 0);
  // In case a sandbox forbids that. A limit of 1, unlike 0, stops a dump into a pipe as well.
  const rlimit one_byte{1, 1};
  setrlimit(RLIMIT_CORE, &one_byte);
  // Every input and client key is open at once.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }

  randombytes_set_implementation(&sodium_source);
  mp_set_memory_functions(allocate_for_gmp, reallocate_for_gmp, nullptr);

  main_thread = pthread_self();
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    if (std::signal(number, on_interrupt) == SIG_IGN) {
      std::signal(number, SIG_IGN);  // As nohup left it.
    }
  }
  // A closed pipe ends the command quietly, whatever the parent had set.
  std::signal(SIGPIPE, on_interrupt);
  std::signal(SIGBUS, on_lost_mapping);
  // Past a limit on file size, a write fails as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace fetool::cli
