#pragma once

#ifdef __x86_64__

#include "core/math/pairing/limbs.hpp"

// The steps of montgomery_portable.hpp for four or six words. Compilers keep no carry in the flags,
// which costs a factor of two. Only sum_of_products needs more than the first x86-64 had.
namespace fetool::pairing::x86 {

// A number held in registers. With four words the last two go unused.
struct Words {
  std::uint64_t w0, w1, w2, w3, w4, w5;
};

#define FETOOL_WORDS(t)                                                           \
  [w0] "+&r"((t).w0), [w1] "+&r"((t).w1), [w2] "+&r"((t).w2), [w3] "+&r"((t).w3), \
      [w4] "+&r"((t).w4), [w5] "+&r"((t).w5)

// Applies `first` to the lowest word and `rest` to the others, with sources at the address `from`.
#define FETOOL_EACH_WORD(first, rest, from)                                               \
  first " (%[" from "]), %[w0]\n" rest " 8(%[" from "]), %[w1]\n" rest " 16(%[" from      \
        "]), %[w2]\n" rest " 24(%[" from "]), %[w3]\n.if %c[n] == 6\n" rest " 32(%[" from \
        "]), %[w4]\n" rest " 40(%[" from "]), %[w5]\n.endif\n"

template <std::size_t N>
[[gnu::always_inline]] inline Words load(const Limbs<N>& a) {
  static_assert(N == 4 || N == 6);
  return {a[0], a[1], a[2], a[3], a[N - 2], a[N - 1]};
}

template <std::size_t N>
[[gnu::always_inline]] inline void store(Limbs<N>& out, const Words& t) {
  // Volatile keeps the stores apart: gathering them in a vector register is slower.
  volatile std::uint64_t* words = out.data();
  words[0] = t.w0;
  words[1] = t.w1;
  words[2] = t.w2;
  words[3] = t.w3;
  if constexpr (N == 6) {
    words[4] = t.w4;
    words[5] = t.w5;
  }
}

template <std::size_t N>
[[gnu::always_inline]] inline void store_reduced(Limbs<N>& out, Words t, const Limbs<N>& prime) {
  store(out, t);
  asm(FETOOL_EACH_WORD("sub", "sbb", "prime") FETOOL_EACH_WORD("cmovc", "cmovc", "before")
      : FETOOL_WORDS(t)
      : [prime] "r"(&prime), [before] "r"(&out), [n] "i"(N), "m"(prime), "m"(out)
      : "cc");
  store(out, t);
}

template <std::size_t N>
[[gnu::noinline]] Limbs<N> add_modulo(const Limbs<N>& a, const Limbs<N>& b, const Limbs<N>& prime) {
  Words t = load(a);
  asm(FETOOL_EACH_WORD("add", "adc", "b")
      : FETOOL_WORDS(t)
      : [b] "r"(&b), [n] "i"(N), "m"(b)
      : "cc");
  Limbs<N> out;
  store_reduced(out, t, prime);
  return out;
}

template <std::size_t N>
[[gnu::noinline]] Limbs<N> subtract_modulo(const Limbs<N>& a, const Limbs<N>& b,
                                           const Limbs<N>& prime) {
  Words t = load(a);
  asm(FETOOL_EACH_WORD("sub", "sbb", "b")
      : FETOOL_WORDS(t)
      : [b] "r"(&b), [n] "i"(N), "m"(b)
      : "cc");
  Limbs<N> out;
  store(out, t);
  // Adding the prime carries exactly if the subtraction borrowed.
  asm(FETOOL_EACH_WORD("add", "adc", "prime") FETOOL_EACH_WORD("cmovnc", "cmovnc", "before")
      : FETOOL_WORDS(t)
      : [prime] "r"(&prime), [before] "r"(&out), [n] "i"(N), "m"(prime), "m"(out)
      : "cc");
  store(out, t);
  return out;
}

// (top, t) += a * word. Low halves carry in the overflow flag, and high halves in the carry flag.
template <std::size_t N>
[[gnu::always_inline]] inline void add_row(Words& t, std::uint64_t& top, const Limbs<N>& a,
                                           std::uint64_t word) {
  std::uint64_t low;
  std::uint64_t high;
  asm(R"(xor %k[low], %k[low]
         mulx   (%[a]), %[low], %[high];                      adox %[low], %[w0]
         adcx %[high], %[w1]; mulx  8(%[a]), %[low], %[high]; adox %[low], %[w1]
         adcx %[high], %[w2]; mulx 16(%[a]), %[low], %[high]; adox %[low], %[w2]
         adcx %[high], %[w3]; mulx 24(%[a]), %[low], %[high]; adox %[low], %[w3]
         .if %c[n] == 6
         adcx %[high], %[w4]; mulx 32(%[a]), %[low], %[high]; adox %[low], %[w4]
         adcx %[high], %[w5]; mulx 40(%[a]), %[low], %[high]; adox %[low], %[w5]
         .endif
         adcx %[high], %[top]; mov $0, %k[low]; adox %[low], %[top])"
      : FETOOL_WORDS(t), [top] "+&r"(top), [low] "=&r"(low), [high] "=&r"(high)
      : [a] "r"(&a), "d"(word), [n] "i"(N)
      : "cc", "memory");
}

#undef FETOOL_WORDS
#undef FETOOL_EACH_WORD

// Needs BMI2 and ADX. See montgomery.hpp.
template <std::size_t N, std::size_t K>
[[gnu::noinline]] Limbs<N> sum_of_products(const std::array<const Limbs<N>*, K>& a,
                                           const std::array<const Limbs<N>*, K>& b,
                                           const Modulus<N>& modulus) {
  Words t{};
#pragma GCC unroll 6
  for (std::size_t i = 0; i < N; ++i) {
    std::uint64_t top = 0;
#pragma GCC unroll 6
    for (std::size_t k = 0; k < K; ++k) {
      add_row(t, top, *a[k], (*b[k])[i]);
    }
    add_row(t, top, modulus.prime, t.w0 * modulus.minus_inverse);
    t = N == 6 ? Words{t.w1, t.w2, t.w3, t.w4, t.w5, top}
               : Words{t.w1, t.w2, t.w3, top, t.w4, t.w5};
  }
  Limbs<N> out;
  store_reduced(out, t, modulus.prime);
  return out;
}

}  // namespace fetool::pairing::x86

#endif
