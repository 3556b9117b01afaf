#pragma once

#include "core/base/error.hpp"
#include "core/base/remedy.hpp"
#include "core/base/text.hpp"

// Every kind of gallery words these alike.
namespace fetool::store {

inline Error not_enrolled(const std::string& id) {
  return bad_input("{} is not enrolled", in_quotes(id)).with_remedy(Remedy::list_people);
}

inline Error enrolled_already(const std::string& id) {
  return bad_input("{} is enrolled already", in_quotes(id)).with_remedy(Remedy::replace_person);
}

}  // namespace fetool::store
