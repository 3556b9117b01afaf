#pragma once

#include "cli/commands/workflow.hpp"
#include "core/base/bytes.hpp"
#include "core/math/bigint/limbs.hpp"
#include "core/schemes/paillier_ipfe/residues.hpp"

// What `paillier` and `ltp` share: the size of the modulus N, and big integers in files.
namespace fetool::paillier {

constexpr std::string_view default_preset = "3072";

// Adds the size and its security, and a warning if it is weak.
void describe_modulus(std::size_t bits, Description& description);

}  // namespace fetool::paillier
