#include "core/kernels/per_isa/declarations.hpp"
#include "core/kernels/per_isa/vector.hpp"

namespace fetool::kernels::FETOOL_ISA {

constinit const Kernels all_kernels{
    .forward_ntt = forward_ntt,
    .inverse_ntt = inverse_ntt,
    .add = add,
    .subtract = subtract,
    .multiply_add = multiply_add,
    .scale_add = scale_add,
    .reduce_signed = reduce_signed,
    .reduce_small = reduce_small,
    .add_noisy_message = add_noisy_message,
    .dot = dot,
    .combine_rows = combine_rows,
    .add_signed_rows = add_signed_rows,
    .sliding_dots = sliding_dots,
    .tensor = tensor,
    .sum_products = sum_products,
    .sum_multiples = sum_multiples,
    .gather_columns = gather_columns,
    .largest = largest,
    .pack = pack,
    .unpack = unpack,
    .keystream = keystream,
    .keep_below = keep_below,
    .gaussian = gaussian,
    .lean_gaussian = lean_gaussian,
    .panel_products = panel_products,
    .panel_hamming = panel_hamming,
    .window_products = window_products,
    .checksum = checksum,
    .vector_bits = 8 * vector_bytes,
};

}  // namespace fetool::kernels::FETOOL_ISA
