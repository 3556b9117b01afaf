#pragma once

#include "cli/commands/bench.hpp"
#include "cli/functions/pairing/settings.hpp"

namespace fetool::pairing {

// What `bench pairing` runs: every part of the pairing, and the work in the groups. It has only a
// name, options and a benchmark, and is not in the registry.
Workflow parts_benchmark();

// Opens a scheme's benchmark: reads the options, with the preset's sizes for any that are left
// out, and times one pairing and its two halves.
Settings start_bench(const Traits& traits, const Options& options, Bench& bench);

SecretBuffer<std::int64_t> random_row(std::size_t count, std::int64_t bound);

}  // namespace fetool::pairing
