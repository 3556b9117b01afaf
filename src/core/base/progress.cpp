#include "core/base/progress.hpp"

#include <mutex>

namespace fetool {
namespace {

struct ProgressState {
  Progress::Display display;
  std::mutex drawing;
  std::atomic<int> live = 0;
};

ProgressState& progress_state() {
  static ProgressState state;
  return state;
}

}  // namespace

void Progress::set_display(Display display) {
  progress_state().display = std::move(display);
}

Progress::Progress(std::string_view label, std::uint64_t total)
    : label_(label),
      total_(total),
      shown_(progress_state().live++ == 0 && progress_state().display) {}

Progress::~Progress() {
  if (shown_) {
    progress_state().display({}, done_, total_);
  }
  --progress_state().live;
}

void Progress::advance(std::uint64_t steps) {
  if (!shown_) {
    return;
  }
  done_ += steps;
  if (const std::unique_lock lock(progress_state().drawing, std::try_to_lock); lock) {
    progress_state().display(label_, done_, total_);
  }
}

}  // namespace fetool
