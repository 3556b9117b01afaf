#pragma once

#include "core/schemes/paillier_face/scheme.hpp"
#include "core/store/logins.hpp"
#include "core/workflows/common/workflow.hpp"

namespace fetool::ltp {

struct Settings {
  paillier_face::Packing packing;
  double threshold;  // A match scores at least this.
  store::LoginPolicy policy;
  std::int64_t hourly_limit;
};

const OptionSpecs& setup_options();
Json plan(const Options& options);
Settings settings_from_json(const Json& params);
Description describe(const Setup& setup);

void bench(const Options& options, Bench& bench);

}  // namespace fetool::ltp
