#pragma once

#include <string>
#include <vector>

#include "core/base/text.hpp"
#include "core/protocol/chunk.hpp"
#include "core/store/id_rules.hpp"

// What a step may ask of its caller, in any protocol. The type is what names an argument.
namespace fetool {

inline void claim_field(Chunk& chunk, std::string& id) {
  chunk.text(id).require(is_printable(id), "its id is not text");
}

// Who the person says they are. Empty, to search for them.
struct Claim {
  std::string id;

  void fields(Chunk& chunk) { claim_field(chunk, id); }
};

// The same where there is no searching, and it is never empty.
struct RequiredClaim {
  std::string id;

  void fields(Chunk& chunk) { claim_field(chunk, id); }
};

// The people that an operator names; at least one, and each once.
struct Ids {
  std::vector<std::string> ids;
};

// What an enrolment expects of the gallery.
struct Admission {
  store::Enrolling mode = store::Enrolling::fresh;
  // Unless this is empty, the gallery must still be as Party::describe_gallery found it.
  std::string revision;

  void fields(Chunk& chunk) {
    auto number = static_cast<std::uint8_t>(mode);
    chunk.number(number).text(revision);
    chunk.require(number <= static_cast<std::uint8_t>(store::Enrolling::add),
                  "it names no way of enrolling");
    mode = static_cast<store::Enrolling>(number);
  }
};

}  // namespace fetool
