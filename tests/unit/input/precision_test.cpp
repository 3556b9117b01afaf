#include "cli/input/precision.hpp"

#include <gmpxx.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "input/files.hpp"

namespace fetool::test {
namespace {

using input::Precision;
using Units = std::vector<std::int64_t>;

Units units_in(std::string_view file, std::string_view step, std::string bound) {
  Source source = Source::from_memory(bytes_of(file), "x");
  input::VectorReader reader(source, {}, {});
  reader.next();
  const auto units =
      reader.integers({step.empty() ? Precision() : *Precision::parse(step), std::move(bound)});
  return {units.begin(), units.end()};
}

TEST(Precision, RoundsInDecimalWithTiesToEven) {
  EXPECT_EQ(units_in("0.285,0.295,-0.285,0.28500000000000000001,0.005,1e-400,1", "0.01", "1"),
            (Units{28, 30, -28, 29, 0, 0, 100}));
  EXPECT_EQ(units_in("0.125,0.375,7.5", "0.25", "10"), (Units{0, 2, 30}));
  EXPECT_EQ(units_in("12.5,17.5,-3", "5", "20"), (Units{2, 4, -1}));
}

RC_GTEST_PROP(Precision, AgreesWithRationalArithmetic, ()) {
  const auto digits = *rc::gen::inRange<long>(-2'000'000, 2'000'000) * *rc::gen::element(1, 5, 125);
  const auto step = *rc::gen::inRange<long>(1, 30);
  const int down = *rc::gen::inRange(0, 5);
  mpz_class divisor;
  mpz_ui_pow_ui(divisor.get_mpz_t(), 10, down);
  divisor *= step;
  mpz_class nearest = (2 * abs(mpz_class(digits)) + divisor) / (2 * divisor);
  if ((2 * abs(mpz_class(digits)) + divisor) % (2 * divisor) == 0 && nearest % 2 == 1) {
    --nearest;
  }
  RC_ASSERT(units_in(fmt::format("{}e-{}", digits, down + 3), fmt::format("{}e-3", step), "1e9") ==
            Units{digits < 0 ? -nearest.get_si() : nearest.get_si()});
}

RC_GTEST_PROP(Precision, FloatsAgreeWithTheirTextNearTies, ()) {
  const auto tie = static_cast<float>((*rc::gen::inRange(-99999, 99999) + 0.5) / 1000);
  const std::vector<float> values{std::nextafter(tie, -1000.0F), tie, std::nextafter(tie, 1000.0F)};
  RC_ASSERT(units_in(npy("<f4", "(3,)", raw(values)), "0.001", "100") ==
            units_in(fmt::format("{},{},{}", values[0], values[1], values[2]), "0.001", "100"));
}

TEST(Precision, BinaryFloatsRoundAsTheirShortestDecimals) {
  const Units expected{28, 102, 10};
  EXPECT_EQ(units_in("0.285,1.015,0.1", "0.01", "2"), expected);
  EXPECT_EQ(units_in(npy("<f8", "(3,)", raw<double>({0.285, 1.015, 0.1})), "0.01", "2"), expected);
  EXPECT_EQ(units_in(npy("<f4", "(3,)", raw<float>({0.285F, 1.015F, 0.1F})), "0.01", "2"),
            expected);
  EXPECT_EQ(units_in(npy("<f2", "(3,)", raw<std::uint16_t>({0x348f, 0x3c0f, 0x2e66})), "0.01", "2"),
            expected);
  EXPECT_EQ(units_in(npy("<f4", "(1,)", raw<float>({0.1F})), "0.01", "0.1"), Units{10});
}

TEST(Precision, WholeNumbersAreExact) {
  const std::string most = "9223372036854775807";
  const Units large{INT64_MAX, -INT64_MAX, 9007199254740993};
  EXPECT_EQ(units_in(npy("<i8", "(3,)", raw(large)), "", most), large);
  EXPECT_EQ(units_in(most + ",-" + most + ".0,9.007199254740993e15", "", most), large);
  EXPECT_EQ(units_in("3,3.0,3e0,300e-2,-0.0,+3", "", "3"), (Units{3, 3, 3, 3, 0, 3}));
  EXPECT_EQ(units_in(npy("<f4", "(1,)", raw<float>({0x1p40F})), "", most),
            Units{std::int64_t{1} << 40});
  expect_error(Failure::bad_input, "18446744073709551615' is outside",
               [&] { units_in(npy("<u8", "(1,)", raw<std::uint64_t>({UINT64_MAX})), "", most); });
}

TEST(Precision, RefusesFractionsAndValuesPastTheBound) {
  expect_error(Failure::bad_input, "--precision", [] { units_in("1,2.5", "", "9"); });
  expect_error(Failure::bad_input, "x: line 2, column 2: '-10' is outside the bound of 9",
               [] { units_in("a,b\n1,-10", "", "9"); });
  expect_error(Failure::bad_input, "outside",
               [] { units_in("1.0000000000000000001", "0.1", "1"); });
  expect_error(Failure::bad_input, "outside",
               [] { units_in("1e99999999999999999999", "0.1", "1"); });
}

TEST(Precision, ParsesStepsAndBoundsAndPrintsResults) {
  for (const std::string_view wrong : {"", "0", "-1", "x", "1e", "0.1.", "1e-99"}) {
    EXPECT_FALSE(Precision::parse(wrong)) << wrong;
  }
  const Precision cents = *Precision::parse("1e-2");
  EXPECT_EQ(cents.text(), "0.01");
  EXPECT_EQ(cents.units_of_bound("1.015"), 102);
  EXPECT_EQ(cents.units_of_bound("1e17"), std::nullopt);
  EXPECT_EQ(Precision().units_of_bound("2.5"), std::nullopt);
  EXPECT_EQ(cents.format("-5", 2), "-0.0005");
  EXPECT_EQ(cents.format("1200000", 2), "120");
  EXPECT_EQ(cents.format("0", 2), "0");
  EXPECT_EQ(Precision::parse("50")->format("100000000000000000001", 2), "250000000000000000002500");
  EXPECT_EQ(Precision::parse("0.25")->format("3", 3), "0.046875");
}

}  // namespace
}  // namespace fetool::test
