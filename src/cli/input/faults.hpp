#pragma once

#include "core/base/error.hpp"

namespace fetool::input {

struct Hint {
  std::string_view text;
};

// Throws bad input if `is_wrong`. The arguments are worked out either way.
template <class... Args>
void refuse_if(bool is_wrong, Hint hint, fmt::format_string<Args...> text, Args&&... args) {
  if (is_wrong) {
    throw bad_input(text, std::forward<Args>(args)...).with_hint(std::string(hint.text));
  }
}

template <class... Args>
void refuse_if(bool is_wrong, fmt::format_string<Args...> text, Args&&... args) {
  refuse_if(is_wrong, Hint{}, text, std::forward<Args>(args)...);
}

}  // namespace fetool::input
