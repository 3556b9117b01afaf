// Inner products of wrapping 32-bit words, between the rows of a gallery and windows on a probe.

#include "core/kernels/per_isa/declarations.hpp"
#include "core/kernels/per_isa/vector.hpp"

namespace fetool::kernels::FETOOL_ISA {
namespace {

// Four rows of this many words, and the windows on them, stay in the first-level cache.
constexpr std::size_t window_segment = 1024;

struct WindowJob {
  std::size_t stride;
  const std::uint32_t* const* windows;
  std::size_t window_count;
  std::size_t length;
};

FETOOL_INLINE std::uint32_t wrapping_sum(U32 vector) {
  std::uint32_t sum = 0;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    sum += vector[lane];
  }
  return sum;
}

template <std::size_t Rows, std::size_t Windows>
FETOOL_INLINE void add_window_tile(std::uint32_t* out, const std::uint32_t* rows,
                                   const WindowJob& job, std::size_t window, std::size_t first,
                                   std::size_t end) {
  U32 sums[Rows][Windows]{};
  for (std::size_t at = first; at < end; at += lanes) {
    for (std::size_t r = 0; r < Rows; ++r) {
      const U32 row = load(rows + r * job.stride + at);
      for (std::size_t w = 0; w < Windows; ++w) {
        sums[r][w] += row * load(job.windows[window + w] + at);
      }
    }
  }
  for (std::size_t r = 0; r < Rows; ++r) {
    for (std::size_t w = 0; w < Windows; ++w) {
      out[r * job.window_count + window + w] += wrapping_sum(sums[r][w]);
    }
  }
}

template <std::size_t Rows>
FETOOL_INLINE void add_window_rows(std::uint32_t* out, const std::uint32_t* rows,
                                   const WindowJob& job) {
  for (std::size_t first = 0; first < job.length; first += window_segment) {
    const std::size_t end =
        first + window_segment < job.length ? first + window_segment : job.length;
    std::size_t window = 0;
    for (; window + 2 <= job.window_count; window += 2) {
      add_window_tile<Rows, 2>(out, rows, job, window, first, end);
    }
    if (window < job.window_count) {
      add_window_tile<Rows, 1>(out, rows, job, window, first, end);
    }
  }
}

}  // namespace

void window_products(std::uint32_t* out, const std::uint32_t* rows, std::size_t stride,
                     std::size_t row_count, const std::uint32_t* const* windows,
                     std::size_t window_count, std::size_t length) {
  const WindowJob job{stride, windows, window_count, length};
  __builtin_memset(out, 0, row_count * window_count * sizeof *out);
  std::size_t row = 0;
  for (; row + 4 <= row_count; row += 4) {
    add_window_rows<4>(out + row * window_count, rows + row * stride, job);
  }
  for (; row < row_count; ++row) {
    add_window_rows<1>(out + row * window_count, rows + row * stride, job);
  }
}

}  // namespace fetool::kernels::FETOOL_ISA
