#include "core/schemes/ckks/polynomials.hpp"

#include <bit>

#include "core/schemes/ckks/arithmetic.hpp"

namespace fetool::ckks {
namespace {

std::size_t levels_for_power(std::size_t exponent) {
  return std::bit_width(exponent - 1);
}

// Splits a series in halves by the giant steps T_g, down to pieces that the baby steps T_1, T_2,
// ... sum with plain weights. Its identities are that of 2 cos a cos b, since T_k(cos a) is cos ka.
class SeriesEvaluation {
 public:
  SeriesEvaluation(const Evaluator& evaluator, Ciphertext x, std::size_t terms)
      : evaluator_(evaluator),
        context_(evaluator.context()),
        top_(x.limbs),
        baby_steps_(std::size_t{1} << divide_up(levels_for_power(terms), 2)) {
    basis_.emplace(1, std::move(x));
  }

  // The series at this level and scale, still to be relinearised and rescaled. Working down from
  // the scale that is wanted makes every sum one of exactly equal scales.
  Ciphertext sum(std::vector<double> series, std::size_t limbs, double scale) {
    const std::size_t degree = series.size() - 1;
    if (degree <= 1 || (degree < baby_steps_ && top_ - levels_for_power(degree) >= limbs)) {
      std::vector<CiphertextView> terms;
      for (std::size_t k = 1; k <= degree; ++k) {
        terms.push_back(view_of(chebyshev(k)));
      }
      Ciphertext result = combine(context_, terms, std::span(series).subspan(1), limbs, scale);
      add_constant(context_, result, series[0]);
      return result;
    }
    // Divides by T_g, using T_(g + k) = 2 T_g T_k - T_(g - k).
    const std::size_t g = std::bit_floor(degree);
    std::vector<double> quotient(series.begin() + static_cast<std::ptrdiff_t>(g), series.end());
    series.resize(g);
    for (std::size_t k = 1; k < quotient.size(); ++k) {
      series[g - k] -= quotient[k];
      quotient[k] *= 2;
    }
    const Ciphertext& giant = chebyshev(g);
    const double quotient_scale = scale / giant.scale * context_.divisor(limbs + 1, limbs);
    const Ciphertext factor = evaluator_.reduce(sum(quotient, limbs + 1, quotient_scale));
    Ciphertext result = multiply(context_, factor, giant);
    add_multiple(context_, result, sum(series, limbs, scale), 1);
    return result;
  }

 private:
  // T_(a + b) = 2 T_a T_b - T_(a - b)
  const Ciphertext& chebyshev(std::size_t k) {
    if (!basis_.contains(k)) {
      const std::size_t a = std::bit_floor(k - 1);
      const std::size_t b = k - a;
      Ciphertext product = multiply(context_, chebyshev(a), chebyshev(b));
      add_multiple(context_, product, product, 1);
      if (a == b) {
        add_constant(context_, product, -1);
      } else {
        add_multiple(context_, product, chebyshev(a - b), -1);
      }
      basis_.emplace(k, evaluator_.reduce(std::move(product)));
    }
    return basis_.at(k);
  }

  const Evaluator& evaluator_;
  const Context& context_;
  std::size_t top_;
  std::size_t baby_steps_;
  std::map<std::size_t, Ciphertext> basis_;
};

const Ciphertext& power_from(const Evaluator& evaluator, std::map<std::size_t, Ciphertext>& powers,
                             std::size_t exponent) {
  if (!powers.contains(exponent)) {
    const std::size_t half = std::bit_floor(exponent - 1);
    powers.emplace(exponent, evaluator.reduce(
                                 multiply(evaluator.context(), power_from(evaluator, powers, half),
                                          power_from(evaluator, powers, exponent - half))));
  }
  return powers.at(exponent);
}

}  // namespace

Ciphertext evaluate_series(const Evaluator& evaluator, Ciphertext x, std::span<const double> series,
                           double scale) {
  const std::size_t limbs = x.limbs + 1 - levels_for_power(series.size());
  SeriesEvaluation evaluation(evaluator, std::move(x), series.size());
  return evaluator.reduce(evaluation.sum({series.begin(), series.end()}, limbs,
                                         scale * evaluator.context().divisor(limbs, limbs - 1)));
}

Ciphertext raise(const Evaluator& evaluator, Ciphertext x, std::size_t exponent) {
  std::map<std::size_t, Ciphertext> powers;
  powers.emplace(1, std::move(x));
  power_from(evaluator, powers, exponent);
  return std::move(powers.at(exponent));
}

}  // namespace fetool::ckks
