#include "core/random/gaussian.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>
#include <vector>

#include <gmpxx.h>

namespace fetool::random {
namespace {

// The table is built in integers, because the C library's exp may differ between machines.
constexpr unsigned fraction_bits = 192;

// exp(-x), in fixed point, for x < 1.
mpz_class exp_of_negative(const mpq_class& x) {
  mpz_class sum = 0;
  mpz_class term = mpz_class(1) << fraction_bits;
  for (int i = 1; term != 0; ++i) {
    sum += term;
    term = -term * x.get_num() / (x.get_den() * i);
  }
  return sum;
}

// The running sums of exp(-x^2 / (2 width^2)) over x = 0, 1, ..., until the terms vanish.
std::vector<mpz_class> cumulative_weights(double width) {
  const mpq_class exact_width(width);
  const mpz_class unit_step = exp_of_negative(1 / (2 * exact_width * exact_width));
  std::vector<mpz_class> sums;
  mpz_class sum = 0;
  mpz_class step = unit_step;  // unit_step^(2x + 1)
  for (mpz_class weight = mpz_class(1) << fraction_bits; weight != 0;) {
    sum += weight;
    sums.push_back(sum);
    weight = weight * step >> fraction_bits;
    step = step * unit_step * unit_step >> (2 * mp_bitcnt_t{fraction_bits});
  }
  return sums;
}

template <std::size_t Trials, std::size_t MostBatchBytes, class Fill>
void sample_in_batches(const Fill& fill, std::size_t batch_bytes,
                       decltype(kernels::Kernels::gaussian) run_trials,
                       const kernels::GaussianTable& table, std::span<std::int64_t> out) {
  // Two batches at a time suit the widest kernels of both ciphers.
  alignas(64) SecretArray<2 * MostBatchBytes> random_bits;
  std::array<std::int64_t, Trials> last{};
  for (std::size_t batch = 0; !out.empty(); batch ^= 1) {
    if (batch == 0) {
      fill(std::span(random_bits).first(2 * batch_bytes));
    }
    const std::uint8_t* const bits = random_bits.data() + batch * batch_bytes;
    if (out.size() >= last.size()) {
      out = out.subspan(run_trials(out.data(), bits, table));
    } else {
      const std::size_t kept = std::min(run_trials(last.data(), bits, table), out.size());
      std::copy_n(last.begin(), kept, out.begin());
      out = out.subspan(kept);
    }
  }
  wipe(last.data(), sizeof last);
}

}  // namespace

Gaussian::Gaussian(double sigma) {
  if (std::isnan(sigma) || sigma < least_sigma || sigma > most_sigma) {
    throw std::out_of_range("Gaussian width");
  }
  double width = sigma;
  table_.inverse_stride = 1;
  while (width >= 2 * least_sigma) {
    width /= 2;
    table_.inverse_stride /= 2;
    ++table_.stride_bits;
  }
  table_.exponent_scale = std::numbers::log2e / (2 * width * width);

  // x passes entry i when a uniform 63-bit number exceeds its threshold.
  const std::vector<mpz_class> sums = cumulative_weights(width);
  for (const mpz_class& sum : sums) {
    const mpz_class threshold = (sum << 63) / sums.back();
    if (threshold >= INT64_MAX) {
      break;
    }
    table_.thresholds[table_.threshold_count++] = threshold.get_si();
  }
}

std::int64_t Gaussian::largest_sample() const {
  return static_cast<std::int64_t>(table_.threshold_count + 1) << table_.stride_bits;
}

void Gaussian::sample(Stream& stream, std::span<std::int64_t> out) const {
  const std::size_t words = table_.stride_bits <= kernels::narrow_stride_bits ? 2 : 3;
  sample_in_batches<kernels::gaussian_trials, 3 * kernels::keystream_group>(
      [&](std::span<std::uint8_t> bits) { stream.fill(bits); }, words * kernels::keystream_group,
      kernels::active().gaussian, table_, out);
}

void Gaussian::sample_lean(const std::function<void(std::span<std::uint8_t>)>& fill,
                           std::span<std::int64_t> out) const {
  sample_in_batches<kernels::lean_trials, kernels::lean_batch_bytes(52)>(
      fill, kernels::lean_batch_bytes(table_.stride_bits), kernels::active().lean_gaussian, table_,
      out);
}

}  // namespace fetool::random
