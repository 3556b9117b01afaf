#pragma once

#include "core/format/json.hpp"
#include "core/schemes/paillier_face/scheme.hpp"
#include "core/store/logins.hpp"

namespace fetool::ltp {

// Of one login.
constexpr std::int64_t most_pictures = 16;

// What the parameters in the header of every file come to.
struct Settings {
  paillier_face::Packing packing;
  double threshold;  // A match scores at least this.
  store::LoginPolicy policy;
  std::int64_t hourly_limit;
};

Settings settings_from_json(const Json& params);
// For Protocol::retune.
void retune(const Json& of_setup, Json& params);

}  // namespace fetool::ltp
