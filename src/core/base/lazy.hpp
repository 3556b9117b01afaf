#pragma once

#include <coroutine>
#include <exception>
#include <functional>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

// The large parts of a message are made, or read, a piece at a time. So a step needs the same
// memory whether its message goes to a file or straight to the next step.
namespace fetool {

// A coroutine that yields variables of its own. A piece lasts until the next is asked for.
template <class Piece>
class Pieces {
 public:
  struct promise_type {  // NOLINT(readability-identifier-naming): named by the standard
    Pieces get_return_object() { return Pieces(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(Piece& piece) noexcept {
      current = &piece;
      return {};
    }
    void return_void() noexcept {}
    void unhandled_exception() noexcept { failure = std::current_exception(); }

    Piece* current = nullptr;
    std::exception_ptr failure;
  };

  Pieces(Pieces&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Pieces& operator=(Pieces&&) = delete;
  ~Pieces() {
    if (handle_) {
      handle_.destroy();
    }
  }

  // Null at the end.
  Piece* next() {
    if (!handle_.done()) {
      handle_.resume();
    }
    if (handle_.promise().failure) {
      std::rethrow_exception(handle_.promise().failure);
    }
    return handle_.done() ? nullptr : handle_.promise().current;
  }

  struct Iterator {
    Pieces* pieces;
    Piece* current;

    Piece& operator*() const { return *current; }
    void operator++() { current = pieces->next(); }
    bool operator==(std::default_sentinel_t /*end*/) const { return current == nullptr; }
  };
  Iterator begin() { return {this, next()}; }
  std::default_sentinel_t end() const { return {}; }

 private:
  using Handle = std::coroutine_handle<promise_type>;
  explicit Pieces(Handle handle) : handle_(handle) {}

  Handle handle_;
};

template <class Piece>
Pieces<Piece> each_of(std::vector<Piece>& pieces) {
  for (Piece& piece : pieces) {
    co_yield piece;
  }
}

// Each call starts the pieces from the first. What the function captures must outlive them.
template <class Piece>
using Lazy = std::function<Pieces<Piece>()>;

// A value that follows lazy pieces in its message, and may be known only after them.
template <class Value>
using Later = std::function<Value()>;

// Pieces that are too dear to make twice, and that several parties of one process may want. Each
// signs up, and the first that needs its result feeds them all in one pass.
template <class Piece>
class Broadcast {
 public:
  Lazy<Piece> pieces;

  void sign_up(std::function<void(const Piece&)> take) { takers_.push_back(std::move(take)); }

  void feed_all() {
    if (const auto takers = std::exchange(takers_, {}); !takers.empty()) {
      for (const Piece& piece : pieces()) {
        for (const auto& take : takers) {
          take(piece);
        }
      }
    }
  }

 private:
  std::vector<std::function<void(const Piece&)>> takers_;
};

// `make` runs when the value is first asked for, and only then.
template <class Make>
auto once(Make make) -> Later<decltype(make())> {
  using Value = decltype(make());
  return [make = std::move(make), value = std::make_shared<std::unique_ptr<Value>>()] {
    if (!*value) {
      *value = std::make_unique<Value>(make());
    }
    return **value;
  };
}

}  // namespace fetool
