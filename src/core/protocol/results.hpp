#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "core/format/json.hpp"

// What the last step of an exchange comes to, in any protocol.
namespace fetool {

struct Verdict {
  enum Result : std::uint8_t { match, no_match, ambiguous };

  Result result = no_match;
  std::vector<std::string> ids;
  std::optional<double> score;
};

// One for each probe, in order.
struct Verdicts {
  std::vector<Verdict> each;
  // A refusal that came after some were decided, such as the lockout that their failures brought.
  std::exception_ptr stopped_by;
};

struct Enrolled {
  std::size_t count = 0;
  std::string noun = "template";
};

// For an enroller, before it reads its input.
struct GalleryState {
  std::string revision;  // Differs after any change that could alter a search.
  std::string tuning;    // See tuning.hpp.
};

// The parameters that are now in force.
struct Tuned {
  Json params;
  bool has_changed = false;
};

struct IdList {
  std::vector<std::string> ids;
};

// A gallery, or a shard of one, in which nothing is damaged.
struct Checked {
  std::int64_t enrolled = 0;
  Json facts = Json::object();
  std::string shard;
};

}  // namespace fetool
