#pragma once

#include <vector>

#include "core/schemes/bgv/bundle.hpp"
#include "core/schemes/bgv/keys.hpp"

namespace fetool::bgv {

// `rows` is whole vectors, end to end. A seed must never be used twice.

// A bundle for each vector.
std::vector<Bundle> encrypt_probes(const Context& context, const PublicKey& key,
                                   std::span<const std::int32_t> rows, const Seed& seed);

// A bundle for each block of vectors. The slots left over in the last hold zeros.
std::vector<Bundle> encrypt_templates(const Context& context, const PublicKey& key,
                                      std::span<const std::int32_t> rows, const Seed& seed);

}  // namespace fetool::bgv
