#include "core/math/ring/security.hpp"

#include <gtest/gtest.h>

// The expected values are the public lattice estimator's. math/ring/README.md has the method.
namespace fetool::ring {
namespace {

struct Estimated {
  std::size_t degree;
  double modulus_bits;
  double value;
};

TEST(LatticeEstimates, CoreSvpFindsTheEstimatorsBlockSize) {
  for (const auto& [degree, modulus_bits, block] :
       std::initializer_list<Estimated>{{2048, 65.583, 244},
                                        {4096, 74.814, 543},
                                        {4096, 75.267, 539},
                                        {4096, 81.929, 481},
                                        {4096, 82.998, 472},
                                        {4096, 83.173, 471},
                                        {4096, 84.239, 463},
                                        {4096, 85.987, 450},
                                        {4096, 87.56, 439},
                                        {8192, 84.591, 1153},
                                        {8192, 100.366, 929},
                                        {8192, 110.54, 820},
                                        {8192, 175.75, 439}}) {
    const CoreSvp estimate = estimate_core_svp(degree, modulus_bits, 1);
    EXPECT_NEAR(estimate.classical, 0.292 * block, 0.01) << modulus_bits;
    EXPECT_NEAR(estimate.quantum, 0.265 * block, 0.01) << modulus_bits;
  }
}

TEST(LatticeEstimates, TheCostOfAnAttackIsAtMostTheEstimatorsAndCloseToIt) {
  for (const auto& [degree, modulus_bits, bits] : std::initializer_list<Estimated>{
           // The rings of monchi and grote, by the cheapest attack that was tried.
           {4096, 105, 130.25},
           {8192, 113.3, 258.59},
           {16384, 427, 129.26},
           {32768, 847, 131.36},
           {4096, 108, 126.41},
           {8192, 108, 272.82},
           {16384, 437.954, 125.92},
           {32768, 877.591, 126.43},
           // The largest moduli that the Standard's table admits, by the primal attack.
           {2048, 54, 127.23},
           {4096, 109, 125.56},
           {4096, 75, 188.87},
           {4096, 58, 251.94},
           {8192, 218, 126.00},
           {8192, 152, 186.59},
           {8192, 118, 248.53},
           {16384, 305, 186.53},
           {16384, 237, 248.45},
           {32768, 881, 126.10},
           {32768, 611, 187.22},
           {32768, 476, 248.09}}) {
    const double estimate = estimate_gate_bits(degree, modulus_bits);
    EXPECT_LE(estimate, bits) << degree << ", " << modulus_bits;
    EXPECT_GT(estimate, 0.985 * bits) << degree << ", " << modulus_bits;
  }
}

TEST(LatticeEstimates, AHugeModulusGivesNothing) {
  EXPECT_EQ(estimate_core_svp(1024, 200, 1).classical, 0);
  EXPECT_EQ(estimate_gate_bits(1024, 200), 0);
}

}  // namespace
}  // namespace fetool::ring
