// Sums of many products.
#include "core/kernels/per_isa/declarations.hpp"
#include "core/kernels/per_isa/modular.hpp"

namespace fetool::kernels::FETOOL_ISA {
namespace {

// Rows are read eight at a time, which the prefetcher follows, into sums that stay in the cache.
constexpr std::size_t rows_per_pass = ProductSum::terms_between_folds;
constexpr std::size_t tile_width = 2048;

constexpr std::size_t at_most(std::size_t value, std::size_t limit) {
  return value < limit ? value : limit;
}

// Calls pass.operator()<Rows>(first_row) until every row is covered.
template <class Pass>
FETOOL_INLINE void in_passes(std::size_t row_count, Pass pass) {
  std::size_t row = 0;
  for (; row + rows_per_pass <= row_count; row += rows_per_pass) {
    pass.template operator()<rows_per_pass>(row);
  }
  for (; row < row_count; ++row) {
    pass.template operator()<1>(row);
  }
}

}  // namespace

std::uint32_t dot(const std::uint32_t* a, const std::uint32_t* b, std::size_t count,
                  const Modulus& modulus) {
  const U32 two_to_32 = splat(modulus.two_to_32.value);
  ProductSum sum{};
  in_passes(count / lanes, [&]<std::size_t Terms>(std::size_t first) {
    ProductSum part{};
    for (std::size_t i = first * lanes; i < (first + Terms) * lanes; i += lanes) {
      part.add(load(a + i), load(b + i), odd_lanes(load(b + i)));
    }
    sum = {sum.even + part.even, sum.odd + part.odd};
    sum.fold(two_to_32);
  });
  const U32 parts = sum.reduce(modulus);
  std::uint64_t total = 0;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    total += parts[lane];
  }
  return reduce_halves(splat(static_cast<std::uint32_t>(total)),
                       splat(static_cast<std::uint32_t>(total >> 32)), modulus)[0];
}

void combine_rows(std::uint32_t* out, const std::uint32_t* rows, std::size_t stride,
                  std::size_t width, const std::uint32_t* weights, std::size_t row_count,
                  const Modulus& modulus) {
  const U32 two_to_32 = splat(modulus.two_to_32.value);
  ProductSum sums[tile_width / lanes];
  for (std::size_t tile = 0; tile < width; tile += tile_width) {
    const std::size_t vectors = at_most(width - tile, tile_width) / lanes;
    __builtin_memset(sums, 0, vectors * sizeof sums[0]);
    in_passes(row_count, [&]<std::size_t Rows>(std::size_t first) {
      for (std::size_t v = 0; v < vectors; ++v) {
        ProductSum sum = sums[v];
#pragma GCC unroll 8
        for (std::size_t i = 0; i < Rows; ++i) {
          const U32 weight = splat(weights[first + i]);
          sum.add(load(rows + (first + i) * stride + tile + v * lanes), weight, weight);
        }
        sum.fold(two_to_32);
        sums[v] = sum;
      }
    });
    for (std::size_t v = 0; v < vectors; ++v) {
      store(out + tile + v * lanes, sums[v].reduce(modulus));
    }
  }
}

void add_signed_rows(std::int64_t* sums, const std::int32_t* rows, std::size_t stride,
                     std::size_t width, const std::int32_t* weights, std::size_t row_count) {
  constexpr auto lower = [](std::size_t i) { return i / 2 + (i % 2) * wide_lanes; };
  constexpr auto upper = [](std::size_t i) { return (wide_lanes + i) / 2 + (i % 2) * wide_lanes; };
  in_passes(row_count, [&]<std::size_t Rows>(std::size_t first) {
    for (std::size_t column = 0; column < width; column += lanes) {
      I64 even{};
      I64 odd{};
#pragma GCC unroll 8
      for (std::size_t i = 0; i < Rows; ++i) {
        const U32 weight = splat(static_cast<std::uint32_t>(weights[first + i]));
        const U32 entries = load(rows + (first + i) * stride + column);
        even += multiply_even_signed(entries, weight);
        odd += multiply_even_signed(odd_lanes(entries), weight);
      }
      std::int64_t* const at = sums + column;
      store(at, load<I64>(at) + shuffle<lower>(even, odd));
      store(at + wide_lanes, load<I64>(at + wide_lanes) + shuffle<upper>(even, odd));
    }
  });
}

void sliding_dots(std::int64_t* out, const std::int16_t* rows, std::size_t length,
                  const std::int16_t* window, std::size_t shifts, std::size_t run) {
  constexpr std::size_t entries = 2 * lanes;  // In a vector.
  constexpr std::size_t together = sliding_rows * sliding_step;
  // A total is known from its low 32 bits and the sum of its parts' high halves.
  struct Total {
    U32 wrapped;
    I32 coarse;
  };
  Total totals[most_sliding_shifts / sliding_step][together];
  __builtin_memset(totals, 0, shifts / sliding_step * sizeof totals[0]);
  // A tile of the rows stays in the first cache for all the shifts.
  const std::size_t tile = at_most(run / 2 * entries, 2048);
  for (std::size_t first = 0; first < length; first += tile) {
    const std::size_t end = at_most(first + tile, length);
    for (std::size_t shift = 0; shift < shifts; shift += sliding_step) {
      U32 parts[together] = {};
      for (std::size_t k = first; k < end; k += entries) {
        static_assert(sliding_step == 2);
        const U32 here = load_once(window + k + shift);
        const U32 next = load_once(window + k + shift + 1);
#pragma GCC unroll 4
        for (std::size_t row = 0; row < sliding_rows; ++row) {
          const U32 entry = load_once(rows + row * length + k);
          parts[2 * row] += multiply_pairs(entry, here);
          parts[2 * row + 1] += multiply_pairs(entry, next);
        }
      }
#pragma GCC unroll 8
      for (std::size_t i = 0; i < together; ++i) {
        Total& total = totals[shift / sliding_step][i];
        total = {total.wrapped + parts[i], total.coarse + (as<I32>(parts[i]) >> 16)};
      }
    }
  }
  for (std::size_t row = 0; row < sliding_rows; ++row) {
    for (std::size_t j = 0; j < shifts; ++j) {
      const Total& total = totals[j / sliding_step][row * sliding_step + j % sliding_step];
      std::uint32_t wrapped = 0;
      std::int32_t coarse = 0;
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        wrapped += total.wrapped[lane];
        coarse += total.coarse[lane];
      }
      const std::int64_t high = std::int64_t{coarse} * 65536;
      out[row * shifts + j] = high + (wrapped - static_cast<std::uint32_t>(high));
    }
  }
}

}  // namespace fetool::kernels::FETOOL_ISA
