#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

namespace fetool {

// The default is one thread for each processor that this process may use.
void set_thread_count(std::size_t threads);
std::size_t thread_count();

// Calls task(index, worker) for each index below `count`, handing indices out in order as threads
// come free; worker < thread_count(). One task, or a call from inside a task, starts no threads.
// If tasks throw, the exception of the lowest index is rethrown.
void parallel_for(std::size_t count, const std::function<void(std::size_t, std::size_t)>& task);

// Scratch space for each worker of a parallel_for, made when that worker first asks for it.
template <class State>
class PerWorker {
 public:
  explicit PerWorker(std::function<State()> make)
      : make_(std::move(make)), states_(thread_count()) {}

  State& operator[](std::size_t worker) {
    if (!states_[worker]) {
      states_[worker].emplace(make_());
    }
    return *states_[worker];
  }

  template <class Visit>
  void for_each(Visit visit) {
    for (auto& state : states_) {
      if (state) {
        visit(*state);
      }
    }
  }

 private:
  std::function<State()> make_;
  std::vector<std::optional<State>> states_;
};

}  // namespace fetool
