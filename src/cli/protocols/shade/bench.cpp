#include "cli/commands/bench.hpp"

#include <cmath>

#include <fmt/core.h>

#include "cli/protocols/shade/settings.hpp"
#include "core/protocols/shade/messages.hpp"
#include "core/random/system.hpp"

namespace fetool::shade {
namespace {

// About one mask bit in eight is invalid.
Sample random_sample(const SampleKind& kind) {
  Sample sample;
  SecretBytes noise(kind.is_iris() ? kind.eye.shape.bits() : kind.length);
  random::system_bytes(noise);
  for (const std::uint8_t byte : noise) {
    const double value = (byte - 127.5) / 128;
    if (kind.is_iris()) {
      sample.eye.code.push_back(byte % 2);
      sample.eye.mask.push_back(byte < 224 ? 1 : 0);
    } else if (kind.rule.is_hamming()) {
      sample.values.push_back(std::copysign(1, value));
    } else {
      sample.values.push_back(value * kind.max_norm / std::sqrt(static_cast<double>(kind.length)));
    }
  }
  return sample;
}

bool is_plain_score(const SampleKind& kind, std::optional<double> found, const Sample& enrolled,
                    const Sample& live) {
  if (kind.is_iris()) {
    return found == least_distance(
                        iris::Rotations(live.eye, kind.eye).against(iris::PackedEye(enrolled.eye)),
                        kind.eye.min_bits);
  }
  const double plain = embedding::score(kind.rule.metric, enrolled.values, live.values);
  return found && std::abs(*found - plain) <= (kind.rule.is_hamming() ? 0 : 0.01 * kind.max_norm);
}

}  // namespace

void bench(const Options& options, Bench& bench) {
  Options given = options;
  if (options.has("length") && !options.has("threshold")) {
    given.set("threshold", "0.5");
  }
  const Setup setup = Setup::with_fresh_id("shade", choose_params(given));
  const Scheme scheme(setup);
  const SampleKind& kind = scheme.kind;
  const Table& table = scheme.table();
  const Json sizes = predict_sizes(setup, table);
  bench.settings =
      kind.is_iris()
          ? fmt::format("{} bits, {} shifts to each side", kind.eye.shape.bits(), kind.eye.shifts)
          : fmt::format("length {}, {}", kind.length, name_of(kind.rule.metric));
  const Sample enrolled = random_sample(kind);
  const Sample live = random_sample(kind);
  const Seed token = random::fresh_seed();
  const Seed transfers = random::fresh_seed();
  const Seed masks = random::fresh_seed();
  const Digest context{};

  const Share server =
      bench.measure("enrol", sizes.at("enrolment"), [&] { return scheme.enrol(enrolled, token); });
  const auto challenge = [&] { return ot::BaseReceiver(transfers, context).open(); };
  const auto ask = [&](const ot::Opening& opening) {
    return ot::request_transfers(opening, table.plan.bits_of(scheme.choose(live)),
                                 random::fresh_seed(), context);
  };
  const auto evaluate = [&](const ot::Requested& asked) {
    return make_offer(table, server, ot::send_transfers(asked.request, transfers, context), 0,
                      masks);
  };
  const auto share = [&](const ot::Requested& asked, const Offer& offer) {
    return add_up(table, table.token_share(token),
                  ot::receive_transfers(asked.kept, table.plan.blocks, asked.digest), 0,
                  scheme.choose(live), offer);
  };
  const auto decide = [&](const Words& masked) {
    const auto sum = open_sum(table, server, 0, masks, masked);
    Bench::require_correct(sum.has_value(), "the tag");
    return scheme.judge({&*sum, 1}, kind).score;
  };

  const auto opening = bench.measure("challenge", sizes.at("challenge"), challenge);
  const auto asked = bench.measure("encrypt", sizes.at("probe"), [&] { return ask(opening); });
  const auto offer =
      bench.measure("evaluate", sizes.at("response"), [&] { return evaluate(asked); });
  const auto masked =
      bench.measure("share", sizes.at("share"), [&] { return share(asked, offer); });
  const auto alone = bench.measure("match", 0, [&] { return decide(masked); });
  const auto whole = bench.measure("whole login", 0, [&] {
    const ot::Requested again = ask(challenge());
    return decide(share(again, evaluate(again)));
  });
  Bench::require_correct(alone == whole && is_plain_score(kind, whole, enrolled, live),
                         "the login");
}

}  // namespace fetool::shade
