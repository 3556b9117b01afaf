#pragma once

#include <string_view>
#include <vector>

namespace fetool::kernels {

enum class Isa { portable, avx2, avx512 };

std::string_view isa_name(Isa isa);

// Those that this build and this processor can run, slowest first.
std::vector<Isa> supported_isas();

// The default is the fastest. Choosing one that is not supported is a usage error.
void select_isa(Isa isa);
Isa active_isa();

}  // namespace fetool::kernels
