#pragma once

#include <type_traits>

#include "core/kernels/kernels.hpp"

// This build's kernels. Their types and contracts are those of the fields of Kernels.
namespace fetool::kernels::FETOOL_ISA {

#define FETOOL_KERNEL(name) std::remove_pointer_t<decltype(Kernels::name)> name

FETOOL_KERNEL(forward_ntt);
FETOOL_KERNEL(inverse_ntt);
FETOOL_KERNEL(add);
FETOOL_KERNEL(subtract);
FETOOL_KERNEL(multiply_add);
FETOOL_KERNEL(scale_add);
FETOOL_KERNEL(reduce_signed);
FETOOL_KERNEL(reduce_small);
FETOOL_KERNEL(add_noisy_message);
FETOOL_KERNEL(dot);
FETOOL_KERNEL(combine_rows);
FETOOL_KERNEL(add_signed_rows);
FETOOL_KERNEL(sliding_dots);
FETOOL_KERNEL(tensor);
FETOOL_KERNEL(sum_products);
FETOOL_KERNEL(sum_multiples);
FETOOL_KERNEL(gather_columns);
FETOOL_KERNEL(largest);
FETOOL_KERNEL(pack);
FETOOL_KERNEL(unpack);
FETOOL_KERNEL(keystream);
FETOOL_KERNEL(keep_below);
FETOOL_KERNEL(gaussian);
FETOOL_KERNEL(lean_gaussian);
FETOOL_KERNEL(panel_products);
FETOOL_KERNEL(panel_hamming);
FETOOL_KERNEL(window_products);
FETOOL_KERNEL(checksum);

#undef FETOOL_KERNEL

extern const Kernels all_kernels;

}  // namespace fetool::kernels::FETOOL_ISA
