#pragma once

#include <string>
#include <vector>

#include "core/base/text.hpp"
#include "core/protocol/chunk.hpp"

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

// Whether an enrolment may take the place of an earlier one.
struct Replace {
  bool allowed = false;

  void fields(Chunk& chunk) {
    std::uint8_t flag = allowed ? 1 : 0;
    chunk.number(flag);
    allowed = flag != 0;
  }
};

}  // namespace fetool
