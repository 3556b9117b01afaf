#pragma once

#include <chrono>

#include "cli/commands/request.hpp"
#include "core/base/error.hpp"

namespace fetool::cli {

// Standard error and the keyboard: notes, warnings, errors, the progress bar and the prompt.
class Terminal final : public Console {
 public:
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() override;

  // From now on only errors, prompts and what is told appear.
  void be_quiet() { quiet_ = true; }

  // From now on an error is a JSON object.
  void use_json() { json_ = true; }

  void note(const std::string& text) override;
  void warn(const std::string& text) override;
  void tell(const std::string& text) override;
  // Returns the exit status.
  int error(Failure failure, const std::string& text);
  SecretBytes ask_passphrase(const std::string& file, bool is_new) override;

 private:
  using Clock = std::chrono::steady_clock;
  void draw_progress(std::string_view label, std::uint64_t done, std::uint64_t total);
  void clear_progress();
  void write_line(const std::string& line);

  bool quiet_ = false;
  bool json_ = false;
  bool bar_shown_ = false;
  // Quick commands never show a bar.
  Clock::time_point next_drawing_ = Clock::now() + std::chrono::milliseconds(300);
};

// Gives the keyboard its echo back if a prompt is waiting. Safe in a signal handler.
void restore_echo() noexcept;

}  // namespace fetool::cli
