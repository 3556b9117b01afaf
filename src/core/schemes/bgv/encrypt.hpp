#pragma once

#include <vector>

#include "core/schemes/bgv/bundle.hpp"
#include "core/schemes/bgv/keys.hpp"

namespace fetool::bgv {

// Encryption under the public key (b, a): (b u + t e0 + m, a u + t e1), for a ternary u. That
// decrypts to m + t (e u + e0 + e1 s), whose noise has a deviation of t sigma sqrt(4n/3 + 1): 237 t
// at n = 4096. Entries count modulo t, and score_noise_bits takes them to be at most t in size.
//
// `rows` is whole vectors, end to end. A seed must never be used twice.

// A bundle for each vector.
std::vector<Bundle> encrypt_probes(const Context& context, const PublicKey& key,
                                   std::span<const std::int32_t> rows, const Seed& seed);

// A bundle for each block of vectors. The slots left over in the last hold zeros.
std::vector<Bundle> encrypt_templates(const Context& context, const PublicKey& key,
                                      std::span<const std::int32_t> rows, const Seed& seed);

}  // namespace fetool::bgv
