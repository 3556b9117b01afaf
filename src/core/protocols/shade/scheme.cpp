#include "core/protocols/shade/scheme.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/protocol/login/server.hpp"
#include "core/random/system.hpp"

namespace fetool::shade {
namespace {

iris::Template code_of(const Sample& sample) {
  if (sample.values.empty()) {
    return sample.eye;
  }
  iris::Template code{SecretBytes(sample.values.size()), SecretBytes(sample.values.size(), 1)};
  std::ranges::transform(sample.values, code.code.begin(),
                         [](double bit) { return static_cast<std::uint8_t>(std::signbit(bit)); });
  return code;
}

}  // namespace

embedding::Quantiser quantiser_of(const Json& params) {
  const SampleSettings kind = SampleSettings::from_json(params);
  return embedding::choose_quantiser(
      kind.rule, kind.length, kind.max_norm,
      params.contains("scale") ? std::optional(real_field(params, "scale", least_scale, most_scale))
                               : std::nullopt);
}

Scheme::Scheme(const Setup& setup) : kind(SampleSettings::from_json(setup.params)) {
  login::policy_from_json(setup.params);
  login::hourly_limit_of(setup.params);
  if (kind.is_iris()) {
    codes_.emplace(kind.eye.shape, kind.eye.shifts);
  } else if (kind.rule.is_hamming()) {
    codes_.emplace(iris::Shape{1, kind.length, 1}, 0);
  } else {
    real_field(setup.params, "scale", least_scale, most_scale);
    const embedding::Quantiser quantiser = quantiser_of(setup.params);
    if (const auto flaw = quantiser.flaw()) {
      throw bad_input("{}", flaw->what());
    }
    vectors_.emplace(quantiser);
  }
  if (const std::uint64_t bytes = 8 * offer_words(table()); bytes > most_offer_bytes) {
    throw bad_input("each login would take {}, and the most is {}", human_size(bytes),
                    human_size(most_offer_bytes));
  }
}

const Table& Scheme::table() const {
  return codes_ ? static_cast<const Table&>(*codes_) : *vectors_;
}

Share Scheme::enrol(const Sample& sample, const Seed& token_seed) const {
  const Seed alpha_seed = random::fresh_seed();
  return table().server_share(codes_ ? codes_->tabulate(code_of(sample), alpha_seed)
                                     : vectors_->tabulate(sample.values, alpha_seed),
                              token_seed);
}

Choices Scheme::choose(const Sample& live) const {
  return codes_ ? CodeTable::choose(code_of(live)) : vectors_->choose(live.values);
}

Verdict Scheme::judge(std::span<const Counters> sums, const SampleKind& now) const {
  Verdict verdict;
  std::vector<iris::Comparison> shifts;
  for (const Counters& sum : sums) {
    if (codes_) {
      std::ranges::copy(codes_->compare(sum), std::back_inserter(shifts));
    } else if (const auto score = vectors_->score(sum);
               score &&
               embedding::matches(now.rule.metric, *score, verdict.score.value_or(*score))) {
      verdict.score = score;
    }
  }
  if (codes_) {
    // A device that masks any of a binary code gets no score.
    verdict.score = least_distance(shifts, now.is_iris() ? now.eye.min_bits : now.length - 1);
  }
  if (now.is_iris() ? is_match(shifts, now.eye.min_bits, now.eye.threshold, now.eye.full_bits)
                    : verdict.score &&
                          embedding::matches(now.rule.metric, *verdict.score, now.rule.threshold)) {
    verdict.result = Verdict::match;
  }
  return verdict;
}

}  // namespace fetool::shade
