#pragma once

#include <string>
#include <vector>

// What a step may ask of its caller, in any protocol. The type is what names an argument.
namespace fetool {

// Who the person says they are. Empty, to search for them.
struct Claim {
  std::string id;
};

// The same where there is no searching, and it is never empty.
struct RequiredClaim {
  std::string id;
};

// The people that an operator names; at least one, and each once.
struct Ids {
  std::vector<std::string> ids;
};

// Whether an enrolment may take the place of an earlier one.
struct Replace {
  bool allowed = false;
};

}  // namespace fetool
