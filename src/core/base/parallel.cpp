#include "core/base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>

#include <pthread.h>
#include <sched.h>

#include "core/base/cpu_quota.hpp"
#include "core/base/text.hpp"

// The threads are fetool's own, because OpenMP's library ends the process, with the status that
// means "no match", when it cannot make one.
namespace fetool {
namespace {

constexpr std::size_t most_threads = 1024;

using Task = std::function<void(std::size_t, std::size_t)>;

std::size_t usable_processors() {
  cpu_set_t usable;
  const std::size_t processors = sched_getaffinity(0, sizeof usable, &usable) == 0
                                     ? static_cast<std::size_t>(CPU_COUNT(&usable))
                                     : std::max(std::thread::hardware_concurrency(), 1U);
  // More threads than the quota would use it up early in each period, and then all stand still.
  return std::min(processors, processors_by_quota().value_or(processors));
}

// As nproc has it, since job schedulers share out a machine through OpenMP's variables. Each may be
// a list, whose first number counts.
std::optional<std::size_t> count_in_environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets one
  const std::string_view text = value != nullptr ? value : "";
  const std::int64_t count = parse_integer(text.substr(0, text.find(','))).value_or(0);
  return count > 0 ? std::optional(std::min<std::size_t>(count, most_threads)) : std::nullopt;
}

std::size_t& chosen_threads() {
  static std::size_t threads =
      std::min(count_in_environment("OMP_NUM_THREADS").value_or(usable_processors()),
               count_in_environment("OMP_THREAD_LIMIT").value_or(most_threads));
  return threads;
}

// Going to sleep and being woken takes longer than the gap between two loops often does. A longer
// spin would, on a busy machine, take the processor from the thread that it is waiting for.
template <class Condition>
void spin_briefly_until(Condition is_met) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
  while (!is_met() && std::chrono::steady_clock::now() < end) {
  }
}

// One call of parallel_for.
class Loop {
 public:
  Loop(std::size_t count, const Task& task) : count_(count), task_(task), failed_index_(count) {}

  void work(std::size_t worker) noexcept {
    for (std::size_t index = next_++; index < count_; index = next_++) {
      try {
        task_(index, worker);
      } catch (...) {
        next_ = count_;
        const std::scoped_lock lock(guard_);
        if (index < failed_index_) {
          failed_index_ = index;
          failure_ = std::current_exception();
        }
      }
    }
  }

  void rethrow_failure() const {
    if (failure_) {
      std::rethrow_exception(failure_);
    }
  }

 private:
  std::size_t count_;
  const Task& task_;
  std::atomic<std::size_t> next_ = 0;
  std::mutex guard_;
  std::size_t failed_index_;
  std::exception_ptr failure_;
};

// Threads that help with one loop at a time. The caller works too, and waits only for helpers that
// have joined in, so a loop ends however few of them exist or get a processor.
class Helpers {
 public:
  // False, with nothing done, if they are at another loop.
  bool run(Loop& loop, std::size_t wanted) {
    std::unique_lock lock(guard_);
    if (loop_ != nullptr) {
      return false;
    }
    start_threads(wanted);
    loop_ = &loop;
    joined_ = 0;
    vacancies_ = std::min(wanted, threads_);
    lock.unlock();
    wake_.notify_all();
    loop.work(0);
    lock.lock();
    vacancies_ = 0;
    await(lock, done_, [this] { return working_ == 0; });
    loop_ = nullptr;
    return true;
  }

 private:
  template <class Condition>
  static void await(std::unique_lock<std::mutex>& lock, std::condition_variable& change,
                    Condition is_met) {
    lock.unlock();
    spin_briefly_until(is_met);
    lock.lock();
    change.wait(lock, is_met);
  }

  void start_threads(std::size_t wanted) {
    try {
      for (; threads_ < wanted; ++threads_) {
        std::thread([this] { help(); }).detach();
      }
    } catch (const std::system_error&) {
      return;  // Those that exist will do.
    }
  }

  [[noreturn]] void help() {
    std::unique_lock lock(guard_);
    while (true) {
      await(lock, wake_, [this] { return vacancies_ > 0; });
      --vacancies_;
      ++working_;
      const std::size_t worker = ++joined_;
      lock.unlock();
      loop_->work(worker);
      lock.lock();
      if (--working_ == 0) {
        done_.notify_one();
      }
    }
  }

  std::mutex guard_;  // Held for every change to what follows.
  std::condition_variable wake_;
  std::condition_variable done_;
  Loop* loop_ = nullptr;
  std::size_t threads_ = 0;
  std::size_t joined_ = 0;
  std::atomic<std::size_t> vacancies_ = 0;
  std::atomic<std::size_t> working_ = 0;
};

// Never destroyed, as its threads never end. A forked child has none of them, and starts afresh.
Helpers& helpers() {
  static Helpers* current = nullptr;
  static std::once_flag once;
  std::call_once(once, [] {
    current = new Helpers;
    pthread_atfork(nullptr, nullptr, [] { new (current) Helpers; });
  });
  return *current;
}

}  // namespace

void set_thread_count(std::size_t threads) {
  chosen_threads() = std::max<std::size_t>(threads, 1);
}

std::size_t thread_count() {
  return chosen_threads();
}

void parallel_for(std::size_t count, const Task& task) {
  const std::size_t threads = std::min(count, thread_count());
  Loop loop(count, task);
  if (threads <= 1 || !helpers().run(loop, threads - 1)) {
    loop.work(0);
  }
  loop.rethrow_failure();
}

}  // namespace fetool
