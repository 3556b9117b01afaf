#pragma once

#include "core/base/lazy.hpp"
#include "core/biometrics/sample.hpp"

// The samples that a step asks its caller for.
namespace fetool {

// The probes of one search; at least one. A login gets exactly one.
struct Probes {
  std::vector<Sample> each;
};

// People to enrol, who may be too many to hold. The input has been read to its end, and checked.
struct Newcomers {
  // One for each template. A person's templates are in a row: one, unless they cannot be averaged.
  std::vector<std::string> ids;
  Lazy<Sample> templates;
};

}  // namespace fetool
