#include "core/schemes/rlwe/parameters.hpp"

#include <cmath>
#include <numbers>

#include "core/base/error.hpp"
#include "core/base/remedy.hpp"
#include "core/math/ring/primes.hpp"
#include "core/random/gaussian.hpp"

namespace fetool::rlwe {
namespace {

// sigma2 = C sqrt(l) n sigma1 + 1. The paper's Table 1 has C = 10; its Table 7 goes down to 6.2.
constexpr double derived_constant = 10;
constexpr double least_constant = 6;
// The paper prints its widths rounded.
constexpr double rounding_slack = 1 - 1e-6;
constexpr std::size_t least_degree = 2048;
constexpr std::size_t most_degree = 32768;
constexpr int wanted_spare_bits = 12;
// No sample exceeds this many sigmas.
constexpr double tail = 10;

double root_length(const Task& task) {
  return std::sqrt(static_cast<double>(task.length));
}

// The noise of a result is the sum of y_i (e_i r - s_i f_0 + f_i). Except with probability
// 2^(-0.3 n), r and f_0 are shorter than 1.5 sigma2 sqrt(n) (Banaszczyk, 1993). The noise is then
// subgaussian with this parameter, whatever y is.
double noise_width(const Parameters& p) {
  const double product = 1.5 * p.sigma1 * p.sigma2 * std::sqrt(2 * static_cast<double>(p.degree));
  return root_length(p) * static_cast<double>(p.bound_y) * std::hypot(product, p.sigma3);
}

// error_bound times q. The second term comes of rounding q / K down.
double scaled_error_bound(const Parameters& p) {
  const auto modulus = static_cast<double>(p.plaintext_modulus());
  const double deviations = std::sqrt(2 * std::numbers::ln2 * (2 - failure_bits));
  return modulus * (deviations * noise_width(p) + modulus / 2);
}

Error too_large(std::string_view what) {
  return bad_input("the length and bounds are too large for rlwe: {}", what)
      .with_remedy(Remedy::shrink_task);
}

void check_task(const Task& task) {
  if (task.length < 1 || task.length > most_length || task.bound_x < 1 || task.bound_y < 1) {
    throw bad_input("the length must be from 1 to {}, and each bound at least one unit",
                    most_length);
  }
  const auto weight = static_cast<double>(task.length) * static_cast<double>(task.bound_y);
  if (weight * static_cast<double>(task.bound_x) > 0x1p61) {
    throw too_large("a result could pass 2^61 units");
  }
  if (task.bound_y > INT32_MAX) {
    throw too_large("a weight could pass 2^31 units");
  }
}

void check_sample_sizes(const Parameters& p) {
  const double largest_secret = tail * p.sigma1;
  const auto weight = static_cast<double>(p.length) * static_cast<double>(p.bound_y);
  if (largest_secret > INT32_MAX || largest_secret * weight >= 0x1p62) {
    throw too_large("its keys would overflow");
  }
  if (std::max(p.sigma2, p.sigma3) > random::Gaussian::most_sigma) {
    throw too_large("its noise would be wider than 2^52");
  }
}

void require_width(std::string_view name, double width, double least) {
  if (width < least * rounding_slack) {
    throw bad_input("insecure: {} is {}, and this length and bound need at least {:.2f}", name,
                    width, least);
  }
}

}  // namespace

ring::CoreSvp estimate_security(const Parameters& parameters) {
  return ring::estimate_core_svp(parameters.degree, ring::modulus_bits(parameters.primes), 1);
}

double error_bound(const Parameters& parameters) {
  return std::exp2(std::log2(scaled_error_bound(parameters)) -
                   ring::modulus_bits(parameters.primes));
}

double spare_bits(const Parameters& parameters) {
  return -std::log2(2 * error_bound(parameters));
}

Parameters derive_parameters(const Task& task) {
  check_task(task);
  Parameters p{task};
  p.sigma1 = 2 * static_cast<double>(task.bound_x) * root_length(task) + 1;
  for (p.degree = least_degree; p.degree <= most_degree; p.degree *= 2) {
    p.sigma2 = derived_constant * root_length(task) * static_cast<double>(p.degree) * p.sigma1 + 1;
    p.sigma3 = 2 * (p.sigma2 - 1);
    check_sample_sizes(p);
    const double needed_bits = std::log2(scaled_error_bound(p)) + 1.01;
    for (int spare = wanted_spare_bits; spare >= least_spare_bits; --spare) {
      p.primes = ring::primes_for_modulus(needed_bits + spare, p.degree);
      if (estimate_security(p).classical >= least_security_bits) {
        return p;
      }
    }
  }
  throw too_large("no ring is secure enough");
}

void check_parameters(const Parameters& p) {
  check_task(p);
  ring::check_ring(p.degree, p.primes);
  require_width("sigma1", p.sigma1, 2 * static_cast<double>(p.bound_x) * root_length(p) + 0.99);
  require_width("sigma2", p.sigma2,
                least_constant * root_length(p) * static_cast<double>(p.degree) * p.sigma1);
  require_width("sigma3", p.sigma3, 2 * (p.sigma2 - 1));
  check_sample_sizes(p);
  if (error_bound(p) >= 0.5) {
    throw bad_input(
        "incorrect: decryption could fail: the modulus has {:.1f} bits and needs {:.1f}",
        ring::modulus_bits(p.primes), std::log2(scaled_error_bound(p)) + 1);
  }
}

}  // namespace fetool::rlwe
