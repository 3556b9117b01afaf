#pragma once

#include <array>
#include <string_view>

// BLS12-381's values come from py_ecc 8.0.0, with its pairing raised to the power -3. blst 0.3.17
// gives that same pairing of the generators. No library has the BN curve: its values come from a
// slow model in affine coordinates over Fp[w] / (w^12 + 5), with one plain final power.
namespace fetool::test {

struct KnownPoints {
  std::string_view generator;
  std::string_view multiple;  // By 0x7edcba9876543210^5.
  std::string_view hash;      // Of "abc", in the domain "fetool-test".
  std::string_view off_curve;
  std::string_view outside_subgroup;  // Empty where the curve has prime order.
};

struct KnownValues {
  std::string_view curve;
  KnownPoints g1;
  KnownPoints g2;
  // SHA-256 of Curve::encode.
  std::string_view pairing_of_generators;
  std::string_view pairing_of_hashes;
};

inline constexpr std::array<KnownValues, 2> known_values{{
    {.curve = "bls12-381",
     .g1 =
         {
             .generator = "97f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905a14e3a3f171bac586c55e83f"
                          "f97a1aeffb3af00adb22c6bb",
             .multiple = "8f002340a5f917ec2a80977f32547f9e1b6be91583f95759091fda046c9d637849e59526e"
                         "21ffd463c67c6b3f3f58935",
             .hash = "95e6ffb69bd1c529c72c516b9135c61a468139fabbc588848361da88a3e9f240aaddcfd4a7835"
                     "86e84e4175f8f5c144d",
             .off_curve = "800000000000000000000000000000000000000000000000000000000000000000000000"
                          "000000000000000000000001",
             .outside_subgroup = "aa5ca92d0dc864eba8a5922d9f45888557b4ac4e01d89485ff54b32c78cd0354e"
                                 "61f57a36eef13eabffb5daaec6a8d71",
         },
     .g2 =
         {
             .generator = "93e02b6052719f607dacd3a088274f65596bd0d09920b61ab5da61bbdc7f5049334cf112"
                          "13945d57e5ac7d055d042b7e024aa2b2f08f0a91260805272dc51051c6e47ad4fa403b02"
                          "b4510b647ae3d1770bac0326a805bbefd48056c8c121bdb8",
             .multiple = "940723232e6200635ffec23cbf4e94ba3656ff43bdb7b4d74dafb4895b723c3345dc8c9ba"
                         "8b6efc281b9a8da24dbabf816338c8a49a529e5d90e32f36250162b126b15b8ac7d620b0d"
                         "db537be26f69a9a64e4449750499ea6e3eb3e188c74156",
             .hash = "a8738fc3b781f8c0e0a11b1e7ee83d45f61eb3a77fabcee0c84618a9e755f64b68a78f37fa32c"
                     "2e6c7bc8e3a8e143f4e08a5e32fc0c1fc83fe04729a04ab174876247510ecfde4ed47a24e4349"
                     "07f46b048d4da06176e48453df61ccb896a0f1",
             .off_curve = "800000000000000000000000000000000000000000000000000000000000000000000000"
                          "000000000000000000000000000000000000000000000000000000000000000000000000"
                          "000000000000000000000000000000000000000000000000",
             .outside_subgroup = "9287a04d8837c5c81c97f13eeb6dfde38e10ae4a921be9558c288f104426b0580"
                                 "0a129695aeca4d349d55dfb2d04718617ed5a23e53d657131dd88d86d6ac21c33"
                                 "d8a68d17fd100626eed2c2b21e1ae463ded085cea517f5abe00740654bf59e",
         },
     .pairing_of_generators = "4bb3f049849e856bd6879346f3978c28b031a407701c01ebb19d74a35c645520",
     .pairing_of_hashes = "b3fa1cac29f5d5cf0407029f0a769d53b958c99b35f2f78622c55eb36ae550df"},
    {.curve = "bn254-fentec",
     .g1 =
         {
             .generator = "0000000000000000000000000000000000000000000000000000000000000001",
             .multiple = "22610f021232763e38a08fb1cad4ff3b789a9ec97d4ebaead4e9da9c291dae3e",
             .hash = "003c85244facb42311d182c1aaa8a4b0be95b30740c02d1bcae944e2e7c680f5",
             .off_curve = "0000000000000000000000000000000000000000000000000000000000000000",
             .outside_subgroup = "",
         },
     .g2 =
         {
             .generator = "45ad709c98bbcab77168ffb924c422e6b87bc7e25e96761b75a75c34ec1ac3150339ec7f"
                          "c8dad91797934646da177a9f2e39a909271b8d0433a442f840ac1174",
             .multiple = "20d3e159e9f84e4a03537bef8420bb853fa27abe65f42a4f1446c3a1fd6a5514165bfc1ad"
                         "dca3830259a60e17ad255c2f637045600caea27472e264760af2051",
             .hash = "17905237cd0c4eebad7eaea5e3359df2d49595b5a76330202a6b8c6fb52fb7131b3833766a8c8"
                     "e1008915300d1026a154f7e0ade917c468af54b664634654998",
             .off_curve = "000000000000000000000000000000000000000000000000000000000000000000000000"
                          "00000000000000000000000000000000000000000000000000000000",
             .outside_subgroup = "00000000000000000000000000000000000000000000000000000000000000000"
                                 "000000000000000000000000000000000000000000000000000000000000001",
         },
     .pairing_of_generators = "f2d0ba85c45950a539bde4f106206168854485347b4023ef61daf0a7d9ca3f4c",
     .pairing_of_hashes = "ebc0ca5335cc941f0454c856d199468f117501697a784375fe37f0ce9d3bf861"},
}};

}  // namespace fetool::test
