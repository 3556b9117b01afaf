#pragma once

#include "cli/commands/bench.hpp"
#include "cli/commands/workflow.hpp"
#include "core/math/ring/prime_ring.hpp"

namespace fetool {

// What `bench kernels` runs: the inner loops, at the sizes for which other libraries give figures.
// It has only a name and a benchmark, and is not in the registry.
Workflow kernels_benchmark();

// A thousand forward transforms, and a million samples, each on one thread.
void bench_transform(std::string name, const ring::PrimeRing& ring, std::size_t degree,
                     Bench& bench);
void bench_sampler(std::string name, double sigma, Bench& bench);

}  // namespace fetool
