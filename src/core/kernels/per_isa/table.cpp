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
    .dot = dot,
    .combine_rows = combine_rows,
    .add_signed_rows = add_signed_rows,
    .tensor = tensor,
    .sum_products = sum_products,
    .sum_multiples = sum_multiples,
    .largest = largest,
    .pack = pack,
    .unpack = unpack,
    .keystream = keystream,
    .gaussian = gaussian,
    .panel_products = panel_products,
    .panel_hamming = panel_hamming,
    .window_products = window_products,
    .checksum = checksum,
    .vector_bits = 8 * vector_bytes,
};

}  // namespace fetool::kernels::FETOOL_ISA
