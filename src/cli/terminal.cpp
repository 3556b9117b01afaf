#include "cli/terminal.hpp"

#include <atomic>
#include <cstdio>

#include <fcntl.h>
#include <sodium.h>
#include <termios.h>
#include <unistd.h>

#include "core/base/descriptor.hpp"
#include "core/base/error.hpp"
#include "core/base/progress.hpp"
#include "core/base/text.hpp"
#include "core/format/json.hpp"

namespace fetool::cli {
namespace {

constexpr std::uint64_t bar_width = 30;

termios settings_before_prompt;
std::atomic<int> prompting_terminal = -1;

// If standard error cannot be written, there is nobody left to tell.
void write_error(const std::string& text) {
  std::fputs(text.c_str(), stderr);
}

SecretBytes read_hidden_line(const Descriptor& terminal, const std::string& prompt) {
  tcgetattr(terminal.number(), &settings_before_prompt);
  termios silent = settings_before_prompt;
  silent.c_lflag &= ~static_cast<tcflag_t>(ECHO);
  prompting_terminal = terminal.number();
  tcsetattr(terminal.number(), TCSANOW, &silent);
  terminal.write_all(bytes_of(escape_unprintable(prompt)), "the terminal");
  SecretBytes line;
  SecretArray<1> typed;
  while (terminal.read_some(typed, "the terminal") == 1 && typed[0] != '\n') {
    line.push_back(typed[0]);
  }
  restore_echo();
  terminal.write_all(bytes_of(std::string_view("\n")), "the terminal");
  return line;
}

}  // namespace

void restore_echo() noexcept {
  if (const int terminal = prompting_terminal.exchange(-1); terminal >= 0) {
    tcsetattr(terminal, TCSANOW, &settings_before_prompt);
  }
}

Terminal::Terminal() {
  if (isatty(STDERR_FILENO) != 0) {
    Progress::set_display([this](std::string_view label, std::uint64_t done, std::uint64_t total) {
      draw_progress(label, done, total);
    });
  }
}

Terminal::~Terminal() {
  Progress::set_display(nullptr);
}

void Terminal::draw_progress(std::string_view label, std::uint64_t done, std::uint64_t total) {
  if (label.empty()) {
    clear_progress();
  } else if (!quiet_ && Clock::now() >= next_drawing_) {
    next_drawing_ = Clock::now() + std::chrono::milliseconds(100);
    bar_shown_ = true;
    done = total == 0 ? done : std::min(done, total);
    write_error(total == 0 ? fmt::format("\r{}: {}\x1b[K", label, done)
                           : fmt::format("\r{} [{:<{}}] {}%\x1b[K", label,
                                         std::string(bar_width * done / total, '#'), bar_width,
                                         100 * done / total));
  }
}

void Terminal::clear_progress() {
  if (std::exchange(bar_shown_, false)) {
    write_error("\r\x1b[K");
  }
}

void Terminal::note(const std::string& text) {
  if (!quiet_) {
    tell(text);
  }
}

void Terminal::tell(const std::string& text) {
  write_line("fetool: " + escape_unprintable(text));
}

void Terminal::warn(const std::string& text) {
  note("warning: " + text);
}

int Terminal::error(Failure failure, const std::string& text) {
  const int status = static_cast<int>(failure);
  const std::string safe = escape_unprintable(text);
  write_line(json_ ? fmt::format(R"({{"error":{},"status":{}}})", json_line(safe), status)
                   : "fetool: " + safe);
  return status;
}

void Terminal::write_line(const std::string& line) {
  clear_progress();
  write_error(line + '\n');
}

SecretBytes Terminal::ask_passphrase(const std::string& file, bool is_new) {
  const Descriptor terminal(open("/dev/tty", O_RDWR));
  if (!terminal.is_open()) {
    throw usage_error("{}: needs a passphrase, and there is no terminal to ask on", file)
        .with_hint("use --passphrase-file");
  }
  clear_progress();
  SecretBytes typed = read_hidden_line(
      terminal, fmt::format("{} for {}: ", is_new ? "New passphrase" : "Passphrase", file));
  if (typed.empty()) {
    throw bad_input("the passphrase is empty");
  }
  if (is_new) {
    const SecretBytes again = read_hidden_line(terminal, "Again: ");
    if (again.size() != typed.size() ||
        sodium_memcmp(again.data(), typed.data(), typed.size()) != 0) {
      throw bad_input("the two passphrases differ");
    }
  }
  return typed;
}

}  // namespace fetool::cli
