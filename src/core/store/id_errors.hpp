#pragma once

#include "core/base/error.hpp"
#include "core/base/text.hpp"

// Every kind of gallery words these alike.
namespace fetool::store {

inline Error not_enrolled(const std::string& id) {
  return bad_input("{} is not enrolled", in_quotes(id))
      .with_hint("`fetool gallery list` shows who is");
}

inline Error enrolled_already(const std::string& id) {
  return bad_input("{} is enrolled already", in_quotes(id)).with_hint("--replace enrols them anew");
}

}  // namespace fetool::store
