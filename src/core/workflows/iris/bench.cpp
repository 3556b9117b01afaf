#include "core/workflows/common/bench.hpp"

#include "core/random/system.hpp"
#include "core/workflows/iris/protocol.hpp"
#include "core/workflows/iris/steps.hpp"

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

bool agrees_with_plain_counts(const Protocol& protocol, const std::vector<Comparison>& found,
                              const Template& enrolled, const Template& live) {
  bool agrees = found.size() == protocol.rotations();
  for (std::size_t j = 0; agrees && j < found.size(); ++j) {
    const Template turned =
        rotate(live, protocol.layout.shape, static_cast<std::int64_t>(j - protocol.shifts));
    Comparison expected;
    for (std::size_t i = 0; i < protocol.bits(); ++i) {
      expected.overlap += enrolled.mask[i] & turned.mask[i];
      expected.differing += enrolled.mask[i] & turned.mask[i] & (enrolled.code[i] ^ turned.code[i]);
    }
    agrees = found[j].overlap == expected.overlap && found[j].differing == expected.differing;
  }
  return agrees;
}

}  // namespace

void bench(std::string_view scheme, const Options& options, Bench& bench) {
  // With no options, the key server runs the paper's own experiment.
  const bool as_in_paper = scheme == keyserver_scheme && !options.has("layout") &&
                           !options.has("params") && !options.has("shifts");
  const Setup setup = Setup::with_fresh_id(
      std::string(scheme),
      plan(as_in_paper ? Options{{"params", "biometric-standard"}, {"shifts", "0"}} : options));
  const Protocol protocol(settings_of(setup));
  const Json sizes = describe(setup).sizes;
  bench.settings = fmt::format("{} bits, {} shifts to each side, degree {}", protocol.bits(),
                               protocol.shifts, protocol.parameters.degree);
  const Template enrolled = random_eye(protocol.bits());
  const Template live = random_eye(protocol.bits());

  Enrolment enrolment =
      bench.measure("enrol", sizes.at("enrolment"), [&] { return enrol(protocol, enrolled); });
  const Challenge challenge{{}, enrolment.token.enrolment, enrolment.record.padded_mask};
  std::optional<AttemptKeys> keys;
  const auto make_keys = [&] {
    if (protocol.has_keyserver) {
      keys = make_attempt_keys(protocol, enrolment.record.padded_code);
      enrolment.record.function_secret = keys->function_secret;
    }
  };
  const auto make_probe = [&] {
    return answer(protocol, enrolment.token, challenge, keys ? &keys->public_key : nullptr, live);
  };
  if (protocol.has_keyserver) {
    bench.time("key server", sizes.at("attempt_keys"), [&] { keys.reset(); }, make_keys);
  }
  const Probe probe = bench.measure("client", sizes.at("probe"), make_probe);
  const auto alone =
      bench.measure("server", 0, [&] { return compare(protocol, enrolment.record, probe); });
  const auto whole = bench.measure("whole login", 0, [&] {
    keys.reset();
    make_keys();
    return compare(protocol, enrolment.record, make_probe());
  });
  Bench::require_correct(agrees_with_plain_counts(protocol, alone, enrolled, live) &&
                             agrees_with_plain_counts(protocol, whole, enrolled, live),
                         "the login");
}

}  // namespace fetool::iris
