#pragma once

#include "cli/functions/integer_task.hpp"
#include "core/schemes/rlwe/parameters.hpp"

namespace fetool::rlwe {

struct Settings {
  IntegerTask task;
  Parameters parameters;
};

// Checks all but the ring's hardness, which is judged once, at setup.
Settings settings_from_json(const Json& params);

Json choose_params(const Options& options);
Description describe(const Setup& setup);

// Bad input if the ring is below 128 bits, unless it is a preset's.
void require_secure_ring(const Parameters& parameters);
// Adds the ring, its security and the failure bound, and a warning if it is weak.
void describe_lattice(const Parameters& parameters, Description& description);

void bench(const Options& options, Bench& bench);

}  // namespace fetool::rlwe
