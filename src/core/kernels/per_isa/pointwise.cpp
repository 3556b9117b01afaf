#include "core/kernels/per_isa/declarations.hpp"
#include "core/kernels/per_isa/modular.hpp"

namespace fetool::kernels::FETOOL_ISA {
namespace {

// out = term(i) + addend, for terms in [0, p).
template <class Term>
FETOOL_INLINE void store_sums(std::uint32_t* out, const std::uint32_t* addend, std::size_t count,
                              U32 p, Term term) {
  for (std::size_t i = 0; i < count; i += lanes) {
    store(out + i, addend == nullptr ? term(i) : reduce_once(term(i) + load(addend + i), p));
  }
}

// The low (0) or high (1) words of `lanes` values.
template <std::size_t Half>
FETOOL_INLINE U32 load_halves(const std::int64_t* values) {
  return shuffle<[](std::size_t lane) { return 2 * lane + Half; }>(load(values),
                                                                   load(values + wide_lanes));
}

}  // namespace

void add(std::uint32_t* out, const std::uint32_t* a, const std::uint32_t* b, std::size_t count,
         const Modulus& modulus) {
  store_sums(out, b, count, splat(modulus.prime), [a](std::size_t i) { return load(a + i); });
}

void subtract(std::uint32_t* out, const std::uint32_t* a, const std::uint32_t* b, std::size_t count,
              const Modulus& modulus) {
  const U32 p = splat(modulus.prime);
  for (std::size_t i = 0; i < count; i += lanes) {
    store(out + i, lift_negative(load(a + i) - load(b + i), p));
  }
}

void multiply_add(std::uint32_t* out, const std::uint32_t* a, const std::uint32_t* b,
                  const std::uint32_t* addend, std::size_t count, const Modulus& modulus) {
  const U32 p = splat(modulus.prime);
  const U32 inverse = splat(modulus.inverse);
  store_sums(out, addend, count, p, [&](std::size_t i) {
    return multiply_montgomery(load(a + i), load(b + i), p, inverse);
  });
}

void scale_add(std::uint32_t* out, const std::uint32_t* a, Constant factor,
               const std::uint32_t* addend, std::size_t count, const Modulus& modulus) {
  const U32 p = splat(modulus.prime);
  const Factor spread_factor = spread(factor);
  store_sums(out, addend, count, p, [&](std::size_t i) {
    return reduce_once(multiply_lazy(load(a + i), spread_factor, p), p);
  });
}

void reduce_signed(std::uint32_t* out, const std::int64_t* values, std::size_t count,
                   const Modulus& modulus) {
  const Modulus local = modulus;  // Or each store would force the constants to be read again.
  for (std::size_t i = 0; i < count; i += lanes) {
    // Adding 2^62 makes every value positive.
    const U32 shifted =
        reduce_halves(load_halves<0>(values + i), load_halves<1>(values + i) + (1U << 30), local);
    store(out + i, lift_negative(shifted - local.two_to_62, splat(local.prime)));
  }
}

void reduce_small(std::uint32_t* out, const std::int64_t* values, std::size_t count,
                  const Modulus& modulus) {
  const U32 p = splat(modulus.prime);
  for (std::size_t i = 0; i < count; i += lanes) {
    store(out + i, lift_negative(load_halves<0>(values + i), p));
  }
}

void add_noisy_message(std::uint32_t* out, const std::uint32_t* mask, const std::int64_t* noise,
                       const std::int32_t* messages, Constant scale, std::size_t count,
                       const Modulus& modulus) {
  const U32 p = splat(modulus.prime);
  const U32 inverse = splat(modulus.inverse);
  const auto times_two_to_32 = [&](U32 a) {
    return reduce_once(multiply_lazy(a, spread(modulus.two_to_32), p), p);
  };
  // Each term is a 32-bit number times a residue that has a factor 2^32 to spare, so that their
  // sum takes one of Montgomery's reductions. Signed terms are moved up, and `excess` undoes that.
  const U32 low_weight = splat(modulus.two_to_32.value);
  const U32 high_weight = times_two_to_32(low_weight);
  const U32 message_weight = times_two_to_32(splat(scale.value));
  const U32 moved = reduce_once(multiply_lazy(splat(1U << 31), spread(scale), p), p);
  const U32 excess = p - reduce_once(moved + modulus.two_to_62, p);
  for (std::size_t i = 0; i < count; i += lanes) {
    const U32 low = load_halves<0>(noise + i);
    const U32 high = load_halves<1>(noise + i) + (1U << 30);
    const U32 message = load(messages + i) + (1U << 31);
    ProductSum sum{};  // Below 2.5 * 2^32 p.
    sum.add(low, low_weight, low_weight);
    sum.add(high, high_weight, high_weight);
    sum.add(message, message_weight, message_weight);
    const U32 terms = sum.over_two_to_32(p, inverse);  // Below 3.5p.
    const U32 total = reduce_once(reduce_once(terms, p + p) + excess, p + p) + load(mask + i);
    store(out + i, reduce_once(reduce_once(total, p + p), p));
  }
}

std::uint32_t largest(const std::uint32_t* values, std::size_t count) {
  U32 most{};
  for (std::size_t i = 0; i < count; i += lanes) {
    most = max(most, load(values + i));
  }
  for (std::size_t lane = 1; lane < lanes; ++lane) {
    most = max(most, splat(most[lane]));
  }
  return most[0];
}

}  // namespace fetool::kernels::FETOOL_ISA
