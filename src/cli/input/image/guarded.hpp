#pragma once

#include <array>
#include <cerrno>
#include <csetjmp>
#include <new>

#include "core/base/error.hpp"

namespace fetool::input {

// libpng and libjpeg report an error by calling a function that must not return. An exception
// may not pass through their C frames, so that function jumps back here, and this throws.
class DecoderGuard {
 public:
  // `call` goes into the library, and holds nothing that has a destructor.
  template <class Call>
  void run(Call call) {
    errno = 0;
    if (setjmp(return_point_) != 0) {  // NOLINT(modernize-avoid-setjmp-longjmp)
      if (errno == ENOMEM) {
        throw std::bad_alloc();
      }
      throw bad_input("the image is damaged or of an unusual kind: {}", message_.data());
    }
    call();
  }

  [[noreturn]] void fail(std::string_view message) {
    message_[message.copy(message_.data(), message_.size() - 1)] = '\0';
    std::longjmp(return_point_, 1);  // NOLINT(modernize-avoid-setjmp-longjmp)
  }

 private:
  std::jmp_buf return_point_{};
  std::array<char, 200> message_{};
};

}  // namespace fetool::input
