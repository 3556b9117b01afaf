#pragma once

#include "core/base/error.hpp"
#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/store/id_rules.hpp"

// Every kind of gallery words these alike.
namespace fetool::store {

inline Error not_enrolled(const std::string& id) {
  return bad_input("{} is not enrolled", in_quotes(id)).with_remedy(Remedy::list_people);
}

inline Error enrolled_already(const std::string& id) {
  return bad_input("{} is enrolled already", in_quotes(id)).with_remedy(Remedy::replace_person);
}

inline Error too_many_samples(const std::string& id) {
  return bad_input("{} would have more than the {} templates that one id may have", in_quotes(id),
                   most_samples);
}

}  // namespace fetool::store
