#pragma once

#include "core/math/pairing/limbs.hpp"

// The curves. Each is y^2 = x^3 + b over Fp, with the tower Fp2 = Fp[u] / (u^2 - beta) and
// Fp12 = Fp2[w] / (w^6 - xi). G2 lies on a sextic twist over Fp2.
namespace fetool::pairing {

enum class Family { bls12, bn };

// Whether the twist's constant is b xi or b / xi.
enum class Twist { multiplies, divides };

// Bits of a compressed point's first byte.
struct PointFlags {
  std::uint8_t compressed;
  std::uint8_t infinity;
  std::uint8_t upper_half;
};

// x and y for G1, then for G2.
using Generators = std::array<std::array<std::string_view, 2>, 2>;

struct Bls12Curve381 {
  static constexpr std::string_view name = "bls12-381";
  static constexpr int security_bits = 128;
  static constexpr Family family = Family::bls12;
  static constexpr std::uint64_t t_magnitude = 0xd201000000010000;
  static constexpr bool t_is_negative = true;
  static constexpr Modulus<6> modulus{
      "1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffff"
      "aaab"};
  static constexpr Modulus<4> order{
      "73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001"};
  static constexpr int b = 4;
  static constexpr int beta = -1;
  static constexpr bool xi_is_one_plus_u = true;
  static constexpr Twist twist = Twist::multiplies;
  static constexpr int twist_b_over_xi = 4;
  static constexpr PointFlags flags{0x80, 0x40, 0x20};
  static constexpr Generators generators{{{"17f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905a14e3a3"
                                           "f171bac586c55e83ff97a1aeffb3af00adb22c6bb",
                                           "8b3f481e3aaa0f1a09e30ed741d8ae4fcf5e095d5d00af600db18cb"
                                           "2c04b3edd03cc744a2888ae40caa232946c5e7e1"},
                                          {"24aa2b2f08f0a91260805272dc51051c6e47ad4fa403b02b4510b64"
                                           "7ae3d1770bac0326a805bbefd48056c8c121bdb8,"
                                           "13e02b6052719f607dacd3a088274f65596bd0d09920b61ab5da61b"
                                           "bdc7f5049334cf11213945d57e5ac7d055d042b7e",
                                           "ce5d527727d6e118cc9cdc6da2e351aadfd9baa8cbdd3a76d429a69"
                                           "5160d12c923ac9cc3baca289e193548608b82801,"
                                           "606c4a02ea734cc32acd2b02bc28b99cb3e287e85a763af267492ab"
                                           "572e99ab3f370d275cec1da1aaa9075ff05f79be"}}};
};

// The BN curve of the FENTEC report D5.3, section 2.5, with xi = u. It is not the BN254 of other
// libraries. The report names no generators. These are the points with x = 1 and x = 1 and the
// smaller y, the second multiplied by the cofactor 2p - r.
struct FentecCurve254 {
  static constexpr std::string_view name = "bn254-fentec";
  static constexpr int security_bits = 100;
  static constexpr Family family = Family::bn;
  static constexpr std::uint64_t t_magnitude = (1ULL << 62) - (1ULL << 54) + (1ULL << 44);
  static constexpr bool t_is_negative = false;
  static constexpr Modulus<4> modulus{
      "2370fb049d410fbe4e761a9886e502417d023f40180000017e80600000000001"};
  static constexpr Modulus<4> order{
      "2370fb049d410fbe4e761a9886e502411dc1af70120000017e80600000000001"};
  static constexpr int b = 5;
  static constexpr int beta = -5;
  static constexpr bool xi_is_one_plus_u = false;
  static constexpr Twist twist = Twist::divides;
  static constexpr int twist_b_over_xi = -1;
  static constexpr PointFlags flags{0, 0x80, 0x40};
  // For G1 and G2, by the rule of RFC 9380, appendix H.1.
  static constexpr std::array<int, 2> svdw_z{1, 1};
  static constexpr Generators generators{
      {{"1", "d45589b158faaf6ab0e4ad38d998e9982e7ff63964ee1460342a592677cccb0"},
       {"339ec7fc8dad91797934646da177a9f2e39a909271b8d0433a442f840ac1174,"
        "5ad709c98bbcab77168ffb924c422e6b87bc7e25e96761b75a75c34ec1ac315",
        "cd56114a6a357955131acbd7e8da836ddc2d6d392025ffef06322c539f118a0,"
        "22e3e8482c918c589e6b2e8ab4f03d8ddf1e6fb05a013fab5ba249a52fa9a501"}}};
};

}  // namespace fetool::pairing
