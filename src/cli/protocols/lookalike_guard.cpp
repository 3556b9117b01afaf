#include "cli/protocols/lookalike_guard.hpp"

#include <cmath>

#include "core/base/error.hpp"

namespace fetool {
namespace {

std::string lookalikes_hint(std::string_view advice) {
  return fmt::format("{}. `fetool calibrate` finds a threshold; --{} goes on regardless", advice,
                     lookalikes_option.name);
}

std::string advice_for(const embedding::Rule& rule, const embedding::Lookalikes& found) {
  using enum embedding::Lookalikes::Cause;
  const std::string typical =
      fmt::format("their typical {} is {:.3g}", score_name(rule.metric), found.median_score);
  switch (found.cause) {
    case euclidean_threshold:
      return fmt::format(
          "{0}, and {1} is probably a Euclidean distance, as dlib's threshold is: set up monchi "
          "with "
          "--metric euclidean --threshold {1}, or use a cosine threshold above {2:.3g}",
          typical, rule.threshold, found.strict_score);
    case cosine_distance:
      return fmt::format("{}, and {} is probably a cosine distance: set up with --threshold {:.6g}",
                         typical, rule.threshold, 1 - rule.threshold);
    case squared_distance:
      return fmt::format(
          "{}, and the threshold {} is too large, probably a squared distance: set up with "
          "--threshold {:.4g}",
          typical, rule.threshold, std::sqrt(rule.threshold));
    case unsigned_values:
      return fmt::format(
          "{}, since no value is negative: subtract the zero point (often 128 for uint8, and 0.5 "
          "for bits), or use --metric euclidean, or a --threshold above {:.3g}",
          typical, found.strict_score);
    case lenient_threshold:
      return fmt::format("{}, so the threshold {} is too {}: use a --threshold {} {:.3g}", typical,
                         rule.threshold, rule.is_cosine() ? "low" : "large",
                         rule.is_cosine() ? "above" : "below", found.strict_score);
    case copies:
      break;
  }
  return typical + ", so most are copies of one embedding, under any metric or threshold";
}

}  // namespace

void refuse_lookalikes(const Options& options, const lookalikes::PairCount& count,
                       std::string_view advice) {
  if (count.is_too_alike() && !options.has(lookalikes_option.name)) {
    throw bad_input("{}% of the pairs of these {} people match each other, so strangers would too",
                    (200 * count.matching + count.pairs) / (2 * count.pairs), count.people)
        .with_hint(lookalikes_hint(advice));
  }
}

void refuse_lookalikes(const Options& options, const embedding::Batch& batch) {
  if (const auto found = batch.find_lookalikes()) {
    refuse_lookalikes(options, found->count, advice_for(batch.rule(), *found));
  }
}

void refuse_many_hits(const Options& options, const SampleKind& kind, std::uint64_t probe,
                      std::uint64_t hits, std::uint64_t gallery) {
  if (!lookalikes::is_too_many(hits, gallery) || options.has(lookalikes_option.name)) {
    return;
  }
  throw bad_input("probe {} matches {} of the {} people, so a stranger would match too", probe,
                  hits, gallery)
      .with_hint(lookalikes_hint(
          !kind.is_iris() && kind.rule.is_cosine()
              ? "the cosine threshold is probably too low: dlib's embeddings need --metric "
                "euclidean, and uint8 ones their zero point subtracted"
              : "the threshold is probably too large"));
}

}  // namespace fetool
