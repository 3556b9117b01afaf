#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string_view>

namespace fetool {

// Counts the steps of one long piece of work. Only the outermost live Progress is shown, so any
// function may make one without knowing who calls it.
class Progress {
 public:
  // A total of 0 means unknown. `label` must outlive this object.
  Progress(std::string_view label, std::uint64_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // Safe from any thread.
  void advance(std::uint64_t steps = 1);

  // The display is never called from two threads at once. An empty label ends the work.
  using Display =
      std::function<void(std::string_view label, std::uint64_t done, std::uint64_t total)>;
  static void set_display(Display display);

 private:
  std::string_view label_;
  std::uint64_t total_;
  std::atomic<std::uint64_t> done_ = 0;
  bool shown_;
};

}  // namespace fetool
