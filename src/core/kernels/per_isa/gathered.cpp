// Sums of a few products, whose factors lie anywhere. Each sum stays in registers until it is done.
#include "core/kernels/per_isa/declarations.hpp"
#include "core/kernels/per_isa/modular.hpp"

namespace fetool::kernels::FETOOL_ISA {
namespace {

// Calls work.operator()<Terms>() with a small number of terms as a constant, so that its loop
// unrolls and its pointers stay in registers, or else with 0.
template <std::size_t Terms = 6, class Work>
FETOOL_INLINE void with_fixed_terms(std::size_t terms, const Work& work) {
  if constexpr (Terms > 0) {
    if (terms != Terms) {
      with_fixed_terms<Terms - 1>(terms, work);
      return;
    }
  }
  work.template operator()<Terms>();
}

// add_term(sum, term, i) adds one term's products for the vector at i.
template <class AddTerm>
FETOOL_INLINE void sum_terms(std::uint32_t* out, std::size_t terms, std::size_t count,
                             const Modulus& modulus, AddTerm add_term) {
  const Modulus local = modulus;  // Or each store would force the constants to be read again.
  for (std::size_t i = 0; i < count; i += 2 * lanes) {
    const std::size_t other = i + lanes < count ? i + lanes : i;
    ProductSum sums[2] = {};
    for (std::size_t term = 0; term < terms; ++term) {
      if (term > 0 && term % ProductSum::terms_between_folds == 0) {
        sums[0].fold(splat(local.two_to_32.value));
        sums[1].fold(splat(local.two_to_32.value));
      }
      add_term(sums[0], term, i);
      add_term(sums[1], term, other);
    }
    store(out + i, sums[0].reduce(local));
    store(out + other, sums[1].reduce(local));
  }
}

template <std::size_t Terms>
void sum_few_products(std::uint32_t* out, const std::uint32_t* const* a,
                      const std::uint32_t* const* b, std::size_t count, const Modulus modulus) {
  const std::uint32_t* rows[2 * Terms];
  for (std::size_t term = 0; term < Terms; ++term) {
    rows[2 * term] = a[term];
    rows[2 * term + 1] = b[term];
  }
  const U32 p = splat(modulus.prime);
  for (std::size_t i = 0; i < count; i += lanes) {
    ProductSum sum{};
#pragma GCC unroll 6
    for (std::size_t term = 0; term < Terms; ++term) {
      const U32 factor = load(rows[2 * term + 1] + i);
      sum.add(load(rows[2 * term] + i), factor, odd_lanes(factor));
    }
    const U32 divided = sum.over_two_to_32(p, splat(modulus.inverse));
    store(out + i, reduce_once(multiply_lazy(divided, spread(modulus.two_to_32), p), p));
  }
}

// The weights take the factor 2^32 that the reduction removes.
template <std::size_t Terms>
void sum_few_multiples(std::uint32_t* out, const std::uint32_t* const* given_rows,
                       const std::uint32_t* weights, std::size_t count, const Modulus modulus) {
  const U32 p = splat(modulus.prime);
  const std::uint32_t* rows[Terms];
  U32 factors[Terms];
  for (std::size_t term = 0; term < Terms; ++term) {
    rows[term] = given_rows[term];
    factors[term] =
        reduce_once(multiply_lazy(splat(weights[term]), spread(modulus.two_to_32), p), p);
  }
  for (std::size_t i = 0; i < count; i += lanes) {
    ProductSum sum{};
#pragma GCC unroll 6
    for (std::size_t term = 0; term < Terms; ++term) {
      sum.add(load(rows[term] + i), factors[term], factors[term]);
    }
    // Below (1 + Terms / 4) p.
    const U32 divided = sum.over_two_to_32(p, splat(modulus.inverse));
    store(out + i, reduce_once(Terms > 4 ? reduce_once(divided, p + p) : divided, p));
  }
}

}  // namespace

void sum_products(std::uint32_t* out, const std::uint32_t* const* a, const std::uint32_t* const* b,
                  std::size_t terms, std::size_t count, const Modulus& modulus) {
  with_fixed_terms(terms, [&]<std::size_t Terms>() {
    if constexpr (Terms > 0) {
      sum_few_products<Terms>(out, a, b, count, modulus);
    } else {
      sum_terms(out, terms, count, modulus, [=](ProductSum& sum, std::size_t term, std::size_t i) {
        const U32 factor = load(b[term] + i);
        sum.add(load(a[term] + i), factor, odd_lanes(factor));
      });
    }
  });
}

void sum_multiples(std::uint32_t* out, const std::uint32_t* const* rows,
                   const std::uint32_t* weights, std::size_t terms, std::size_t count,
                   const Modulus& modulus) {
  with_fixed_terms(terms, [&]<std::size_t Terms>() {
    if constexpr (Terms > 0) {
      sum_few_multiples<Terms>(out, rows, weights, count, modulus);
    } else {
      sum_terms(out, terms, count, modulus, [=](ProductSum& sum, std::size_t term, std::size_t i) {
        sum.add(load(rows[term] + i), splat(weights[term]), splat(weights[term]));
      });
    }
  });
}

}  // namespace fetool::kernels::FETOOL_ISA
