#include "cli/commands/bench.hpp"

#include <fmt/core.h>

#include "cli/protocols/iris/settings.hpp"
#include "core/protocols/iris/scheme.hpp"
#include "core/random/system.hpp"

namespace fetool::iris {
namespace {

// About one mask bit in eight is invalid.
Template random_eye(std::size_t bits) {
  Template eye{SecretBytes(bits), SecretBytes(bits)};
  random::system_bytes(eye.code);
  for (std::size_t i = 0; i < bits; ++i) {
    eye.mask[i] = eye.code[i] < 224 ? 1 : 0;
    eye.code[i] &= 1;
  }
  return eye;
}

bool agrees_with_plain_counts(const Scheme& scheme, const std::vector<Comparison>& found,
                              const Template& enrolled, const Template& live) {
  bool agrees = found.size() == scheme.rotations();
  for (std::size_t j = 0; agrees && j < found.size(); ++j) {
    const Template turned =
        rotate(live, scheme.layout.shape, static_cast<std::int64_t>(j - scheme.shifts));
    Comparison expected;
    for (std::size_t i = 0; i < scheme.bits(); ++i) {
      expected.overlap += enrolled.mask[i] & turned.mask[i];
      expected.differing += enrolled.mask[i] & turned.mask[i] & (enrolled.code[i] ^ turned.code[i]);
    }
    agrees = found[j].overlap == expected.overlap && found[j].differing == expected.differing;
  }
  return agrees;
}

}  // namespace

void bench(std::string_view name, const Options& options, Bench& bench) {
  // With no options, the key server runs the paper's own experiment.
  const bool as_in_paper = name == keyserver_scheme && !options.has("layout") &&
                           !options.has("params") && !options.has("shifts");
  const Setup setup = Setup::with_fresh_id(
      std::string(name),
      choose_params(as_in_paper ? Options{{"params", "biometric-standard"}, {"shifts", "0"}}
                                : options));
  const Scheme scheme(setup);
  const Json sizes = describe(setup).sizes;
  bench.settings = fmt::format("{} bits, {} shifts to each side, degree {}", scheme.bits(),
                               scheme.shifts, scheme.parameters.degree);
  const Template enrolled = random_eye(scheme.bits());
  const Template live = random_eye(scheme.bits());

  const login::Token token = login::Token::fresh({}, {});
  Record record = bench.measure("enrol", sizes.at("enrolment"),
                                [&] { return make_record(scheme, token, enrolled); });
  std::optional<AttemptKeys> keys;
  const auto make_keys = [&] {
    if (scheme.has_keyserver) {
      keys = make_attempt_keys(scheme, record.padded_code);
      record.function_secret = keys->function_secret;
    }
  };
  const auto make_probe = [&] {
    return count_bits(scheme, token, record.padded_mask, keys ? &keys->public_key : nullptr, live);
  };
  if (scheme.has_keyserver) {
    bench.time("key server", sizes.at("attempt_keys"), [&] { keys.reset(); }, make_keys);
  }
  const Counts probe = bench.measure("client", sizes.at("probe"), make_probe);
  const auto alone = bench.measure("server", 0, [&] { return compare(scheme, record, probe); });
  const auto whole = bench.measure("whole login", 0, [&] {
    keys.reset();
    make_keys();
    return compare(scheme, record, make_probe());
  });
  Bench::require_correct(agrees_with_plain_counts(scheme, alone, enrolled, live) &&
                             agrees_with_plain_counts(scheme, whole, enrolled, live),
                         "the login");
}

}  // namespace fetool::iris
