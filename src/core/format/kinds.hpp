#pragma once

#include <string_view>

namespace fetool {

// A kind of file that a scheme writes.
struct FileKind {
  enum Use {
    setup_key,   // Written by setup, and replaced along with the rest of its setup.
    issued_key,  // Written later. Like a setup key, never overwritten unless the user insists.
    message,
  };
  std::string_view name;
  Use use;
  bool secret;
  std::string_view holder;  // Who may hold it, for `inspect`.
};

}  // namespace fetool
