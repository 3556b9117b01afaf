// Sums of a few products, whose factors lie anywhere. Each sum stays in registers until it is done.
#include "core/kernels/per_isa/declarations.hpp"
#include "core/kernels/per_isa/modular.hpp"

namespace fetool::kernels::FETOOL_ISA {
namespace {

// add_term(sum, term, i) adds one term's products for the vector at i.
template <class AddTerm>
FETOOL_INLINE void sum_terms(std::uint32_t* out, std::size_t terms, std::size_t count,
                             const Modulus& modulus, AddTerm add_term) {
  const Modulus local = modulus;  // Or each store would force the constants to be read again.
  for (std::size_t i = 0; i < count; i += lanes) {
    ProductSum sum{};
    for (std::size_t term = 0; term < terms; ++term) {
      if (term > 0 && term % ProductSum::terms_between_folds == 0) {
        sum.fold(splat(local.two_to_32.value));
      }
      add_term(sum, term, i);
    }
    store(out + i, sum.reduce(local));
  }
}

}  // namespace

void sum_products(std::uint32_t* out, const std::uint32_t* const* a, const std::uint32_t* const* b,
                  std::size_t terms, std::size_t count, const Modulus& modulus) {
  sum_terms(out, terms, count, modulus, [=](ProductSum& sum, std::size_t term, std::size_t i) {
    const U32 factor = load(b[term] + i);
    sum.add(load(a[term] + i), factor, odd_lanes(factor));
  });
}

void sum_multiples(std::uint32_t* out, const std::uint32_t* const* rows,
                   const std::uint32_t* weights, std::size_t terms, std::size_t count,
                   const Modulus& modulus) {
  sum_terms(out, terms, count, modulus, [=](ProductSum& sum, std::size_t term, std::size_t i) {
    sum.add(load(rows[term] + i), splat(weights[term]), splat(weights[term]));
  });
}

}  // namespace fetool::kernels::FETOOL_ISA
