#include "cli/commands/bench.hpp"

#include <algorithm>

#include "cli/protocols/ltp/settings.hpp"
#include "core/base/error.hpp"
#include "core/random/system.hpp"
#include "core/schemes/paillier_face/shuffle.hpp"

namespace fetool::ltp {
namespace {

// No step takes more or less time for what an image shows.
GreyImage random_image() {
  Bytes shades(pixels);
  random::system_bytes(shades);
  GreyImage image{SecretBuffer<double>(pixels), "a random image"};
  std::ranges::transform(shades, image.shades.begin(), [](double shade) { return shade / 255; });
  return image;
}

}  // namespace

void bench(const Options& options, Bench& bench) {
  using namespace paillier_face;
  Options chosen = options;
  chosen.set("params", options.text("params").value_or("2048"));  // The paper's size.
  const Setup setup = Setup::with_fresh_id("ltp", choose_params(chosen));
  const std::size_t bits = settings_from_json(setup.params).packing.modulus_bits;
  const Json sizes = describe(setup).sizes;
  bench.settings = fmt::format("{}-bit modulus, images of {} x {}", bits, side, side);
  const KeyPair keys = generate_keys(bits, random::fresh_seed());
  ShuffleKey shuffle;
  random::system_bytes(shuffle);
  const GreyImage enrolled = random_image();
  const GreyImage live = random_image();

  const auto plain_reference = [&] { return reference_of(std::array{probe_of(enrolled)}); };
  const Limbs reference = bench.measure("enrol", sizes.at("enrolment"), [&] {
    return encrypt_reference(keys.public_key, shuffle_reference(plain_reference(), shuffle),
                             random::fresh_seed());
  });
  const auto ask = [&] { return shuffle_probe(probe_of(live), shuffle); };
  const auto answer = [&](const Probe& positions) {
    return evaluate(keys.public_key, reference, positions, random::fresh_seed());
  };
  const Probe positions = bench.measure("device: probe", sizes.at("probe"), ask);
  const Limbs response =
      bench.measure("server: evaluate", sizes.at("response"), [&] { return answer(positions); });
  const auto alone =
      bench.measure("device: decrypt", 0, [&] { return decrypt_score(keys, response); });
  const auto whole =
      bench.measure("whole match", 0, [&] { return decrypt_score(keys, answer(ask())); });
  const std::uint64_t expected = score(plain_reference(), probe_of(live));
  Bench::require_correct(alone == expected && whole == expected, "the match");
}

}  // namespace fetool::ltp
