#include <cmath>
#include <numbers>
#include <random>

#include "core/math/ring/automorphism.hpp"
#include "core/math/ring/centred_lift.hpp"
#include "core/math/ring/sums.hpp"
#include "core/schemes/ckks/arithmetic.hpp"
#include "core/schemes/ckks/polynomials.hpp"
#include "core/schemes/ckks/serial.hpp"
#include "core/schemes/ckks/step.hpp"
#include "support/chebyshev.hpp"
#include "support/isa.hpp"
#include "support/support.hpp"

namespace fetool::ckks {
namespace {

// A ring far too small to be secure, whose last digit is a short one.
class Ckks : public ::testing::Test {
 protected:
  Slots random_slots(bool real) {
    std::uniform_real_distribution<double> uniform(-1, 1);
    Slots slots(context.slots());
    for (Slot& slot : slots) {
      slot = {uniform(generator), real ? 0 : uniform(generator)};
    }
    return slots;
  }
  Ciphertext encrypted(const Slots& slots) {
    return encrypt(context, public_key, slots, context.steady_scale(context.top()), fresh());
  }
  void add_key(std::size_t name) {
    keys[name] = make_switching_key(context, secret, name, context.top(), fresh());
  }
  template <class Expected>
  double worst_error(const Ciphertext& ciphertext, Expected expected) {
    const Slots slots = decrypt(context, secret, ciphertext);
    double worst = 0;
    for (std::size_t j = 0; j < slots.size(); ++j) {
      worst = std::max(worst, std::abs(slots[j] - Slot(expected(j))));
    }
    return worst;
  }
  Seed fresh() { return test::seed_from(++seeds); }

  std::uint8_t seeds = 0;
  std::mt19937_64 generator{7};
  Context context{make_parameters(512, 10, 3)};
  SecretKey secret{context, fresh()};
  Sample public_key = make_public_key(context, secret, fresh());
  SwitchingKeys keys;
  Evaluator evaluator{context, keys};
};

TEST_F(Ckks, SlotsAreValuesAtThePowersOfFive) {
  const Slots slots = random_slots(false);
  const Coefficients coefficients = context.encoder().encode(slots, 0x1p40);
  std::size_t exponent = 1;
  for (const Slot& slot : slots) {
    Slot value = 0;
    for (std::size_t k = 0; k < 512; ++k) {
      value += std::polar(1.0, std::numbers::pi * static_cast<double>(exponent * k % 1024) / 512) *
               static_cast<double>(coefficients[k]);
    }
    ASSERT_LT(std::abs(value * 0x1p-40 - slot), 1e-10);
    exponent = exponent * 5 % 1024;
  }
}

TEST_F(Ckks, AutomorphismsAndLiftsAgreeWithIntegers) {
  const ring::Ring& ring = context.ring();
  Coefficients values(512);
  Coefficients moved(512);
  for (std::size_t k = 0; k < 512; ++k) {
    values[k] = static_cast<std::int64_t>(generator()) >> 7;
    moved[k * 77 % 512] = k * 77 % 1024 < 512 ? values[k] : -values[k];
  }
  Polynomial before(ring.words());
  Polynomial expected(ring.words());
  Polynomial after(ring.words());
  ring.evaluate(before, values);
  ring.evaluate(expected, moved);
  ring::Automorphism(512, 77).apply(after, before);
  EXPECT_EQ(after, expected);

  const ring::CentredLift lift(ring, 3, std::span(before).subspan(3 * ring.degree(), 1024));
  for (std::size_t i = 0; i < ring.limbs(); ++i) {
    lift.evaluate(ring.limb(after, i), ring[i]);
  }
  EXPECT_EQ(after, before);
}

TEST_F(Ckks, LongSumsOfTheLargestFactorsDoNotOverflow) {
  const ring::PrimeRing& prime = context.ring()[context.top()];
  const Polynomial row(32, prime.prime() - 1);
  test::for_each_isa([&] {
    ring::SumOfProducts products;
    ring::SumOfMultiples multiples;
    Polynomial sum(32);
    for (std::uint32_t terms = 1; terms < 40; ++terms) {
      products.add(row, row);
      products.write(sum, prime);
      ASSERT_EQ(sum, Polynomial(32, terms));
      multiples.add(row, prime.prime() - 2);
      multiples.write(sum, prime);
      ASSERT_EQ(sum, Polynomial(32, 2 * terms));
    }
  });
}

TEST_F(Ckks, FreshNoiseHasTheWidthThatSecurityAssumes) {
  const Ciphertext zero{{public_key.body, public_key.mask}, context.top(), 1};
  double power = 0;
  for (const Slot& slot : decrypt(context, secret, zero)) {
    power += std::norm(slot);
  }
  EXPECT_NEAR(std::sqrt(power / 256 / 512), 3.2, 0.35);
  const SecretKey other(context, fresh());
  EXPECT_GT(std::abs(decrypt(context, other, zero)[0]), 1e50);
}

TEST_F(Ckks, MultipliesAlikeOnEveryInstructionSet) {
  const Slots a = random_slots(false);
  const Slots b = random_slots(false);
  const Ciphertext x = encrypted(a);
  const Ciphertext y = encrypted(b);
  add_key(relinearisation);
  const Ciphertext product = evaluator.reduce(multiply(context, x, y));
  EXPECT_EQ(product.limbs, 9);
  EXPECT_LT(worst_error(product, [&](std::size_t j) { return a[j] * b[j]; }), 1e-4);
  test::for_each_isa(
      [&] { EXPECT_EQ(evaluator.reduce(multiply(context, x, y)).parts, product.parts); });
}

TEST_F(Ckks, RotatesAndConjugates) {
  const Slots a = random_slots(false);
  Ciphertext x = encrypted(a);
  for (const std::size_t steps : {1, 2, 3}) {
    add_key(rotation(context.parameters(), steps));
  }
  add_key(conjugation(context.parameters()));
  const auto rotated = evaluator.rotations(x, 4);
  for (std::size_t k = 0; k < 4; ++k) {
    EXPECT_LT(worst_error(rotated[k], [&](std::size_t j) { return a[(j + k) % 256]; }), 5e-5);
  }
  evaluator.sum_slots(x, 1, 2);
  evaluator.keep_real_part(x);
  EXPECT_LT(worst_error(x, [&](std::size_t j) { return (a[j] + a[(j + 1) % 256]).real(); }), 1e-4);
}

TEST_F(Ckks, AKeyThatIsLeftPackedGivesTheSameBitsAtEveryLevel) {
  const std::size_t name = rotation(context.parameters(), 1);
  add_key(name);
  std::vector<SecretBytes> stored;
  stored.reserve(keys[name].size());
  SwitchingKeys packed;
  for (const Sample& sample : keys[name]) {
    stored.push_back(sample_to_bytes(context, sample));
    packed[name].push_back(hold_key_sample({stored.back(), "key"}, context, context.top()));
  }
  for (Ciphertext ciphertext = encrypted(random_slots(false)); ciphertext.limbs > 1;
       rescale(context, ciphertext, ciphertext.limbs - 1)) {
    EXPECT_EQ(Evaluator(context, packed).rotate(ciphertext, 1).parts,
              evaluator.rotate(ciphertext, 1).parts);
  }
}

TEST_F(Ckks, EvaluatesSeriesAndPowersAtTheLeastDepth) {
  const Slots a = random_slots(true);
  const Ciphertext x = encrypted(a);
  add_key(relinearisation);
  for (const auto& [terms, depth] :
       {std::pair{2, 1}, {3, 2}, {4, 2}, {8, 3}, {9, 4}, {27, 5}, {64, 6}, {256, 8}}) {
    std::vector<double> series;
    for (int k = 1; k <= terms; ++k) {
      series.push_back(std::sin(k) / k / k);
    }
    const Ciphertext result = evaluate_series(evaluator, x, series, 0x1p28);
    EXPECT_EQ(result.limbs, 10 - depth) << terms;
    const auto by_cosines = [&](std::size_t j) {
      double sum = 0;
      for (int k = 0; k < terms; ++k) {
        sum += series[k] * std::cos(k * std::acos(a[j].real()));
      }
      return sum;
    };
    EXPECT_LT(worst_error(result, by_cosines), 1e-4) << terms;
  }
  const Ciphertext power = raise(evaluator, x, 13);
  EXPECT_EQ(power.limbs, 6);
  EXPECT_LT(worst_error(power, [&](std::size_t j) { return std::pow(a[j].real(), 13); }), 3e-4);
}

TEST(CkksStep, KeepsToItsShapeBetweenGridPointsOrSaysThatItCannot) {
  const StepShape shape{0.58, 0.62, 0x1p-17, 1.0 / 32};
  const Step step = fit_step(shape, 256);
  EXPECT_LE(step.excess, 1);
  for (int i = 0; i <= 20000; ++i) {
    const double x = std::cos(std::numbers::pi * i / 20000);
    const double value = series_at(step.series, x);
    ASSERT_GE(value, x < shape.high ? -shape.low_error : 1 - shape.high_error) << x;
    ASSERT_LE(value, x > shape.low ? 1 + shape.high_error : shape.low_error) << x;
  }
  EXPECT_GT(fit_step(shape, 64).excess, 1);
}

// The moduli are the largest to which the lattice estimator gives 128 bits, or a little less.
TEST(CkksParameters, StayWithinTheEstimatorsLimits) {
  const std::map<std::size_t, double> limits{{4096, 106}, {8192, 212}, {16384, 428}, {32768, 862}};
  for (std::size_t chain = 1; chain <= 24; ++chain) {
    const Parameters parameters = secure_parameters(chain).value();
    EXPECT_LE(parameters.modulus_bits(), limits.at(parameters.degree)) << chain;
  }
  EXPECT_FALSE(secure_parameters(25));
}

}  // namespace
}  // namespace fetool::ckks
