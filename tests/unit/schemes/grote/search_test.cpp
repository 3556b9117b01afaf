#include "core/math/ring/security.hpp"
#include "core/schemes/grote/pooled_rates.hpp"
#include "schemes/grote/site.hpp"
#include "support/chebyshev.hpp"
#include "support/support.hpp"

namespace fetool::grote::test {
namespace {

Decision match_at(std::size_t position) {
  return {Outcome::match, position};
}

// The probe is the first axis. Everyone scores 0 against it but those named.
Decision search_among(Site& site, std::size_t count, const std::map<std::size_t, double>& scores) {
  Vector probe(site.scheme.parameters.length);
  probe[0] = 1;
  std::vector<Vector> templates;
  templates.reserve(count);
  for (std::size_t position = 0; position < count; ++position) {
    templates.push_back(site.scoring(scores.contains(position) ? scores.at(position) : 0, probe));
  }
  site.enrol(templates);
  return site.search(probe);
}

// Four scores, each of half a hit, two in row 1 and two in column 2. They light only those pools.
std::map<std::size_t, double> framing(const Parameters& parameters, double score) {
  const std::size_t width = parameters.columns();
  return {{width, score}, {width + 1, score}, {2, score}, {2 * width + 2, score}};
}

TEST(GroteSearch, ExactPoolingDecidesAtTheEndsOfItsBandAndNamesNoStranger) {
  Site site({4, 0.6, 8192, Pooling::exact});
  const Parameters& parameters = site.scheme.parameters;
  EXPECT_EQ(search_among(site, 8192, {{0, parameters.band.high}, {8191, -1}}), match_at(0));
  EXPECT_EQ(search_among(site, 400, {{0, parameters.band.low}, {1, -1}}), Decision{});
  EXPECT_EQ(search_among(site, 400, {{0, 1}, {1, 0.9}}).outcome, Outcome::ambiguous);
  site.set_live(0, false);
  EXPECT_EQ(site.search(site.templates[0]), match_at(1));

  const auto step = ckks::fit_step(exact_shape(parameters), exact_terms).series;
  double score = parameters.band.low;
  while (series_at(step, score * domain_factor(parameters)) < 0.35) {
    score += 1e-4;
  }
  EXPECT_EQ(search_among(site, 400, framing(parameters, score)).outcome, Outcome::ambiguous);
}

TEST(GroteSearch, PowerPoolingNamesNoStrangerAndSurvivesAnOverflow) {
  Site site({2, 0.6, 256, Pooling::power});
  const Parameters& parameters = site.scheme.parameters;
  const double shift = parameters.power().shift;
  const double score =
      (parameters.threshold + shift) * std::pow(0.8, 1 / static_cast<double>(parameters.alpha)) -
      shift;
  EXPECT_EQ(search_among(site, 256, framing(parameters, score)).outcome, Outcome::ambiguous);
  EXPECT_EQ(search_among(site, 256, {{0, 1}, {1, 1}}).outcome, Outcome::ambiguous);
  EXPECT_EQ(search_among(site, 256, {{0, 1}, {17, -1}}), match_at(0));
}

TEST(GroteDecision, OneLitRowAndColumnAreNotEnough) {
  for (const Pooling pooling : {Pooling::exact, Pooling::power}) {
    const Parameters parameters = derive_parameters({8, 0.6, 32768, pooling});
    const Layout layout(parameters);
    ckks::Slots slots(layout.slots);
    EXPECT_EQ(read_indicators(parameters, slots), Decision{});
    slots[layout.row_slot(100)] = 1;
    EXPECT_EQ(read_indicators(parameters, slots).outcome, Outcome::ambiguous);
    slots[layout.column_slot(0)] = 1;
    EXPECT_EQ(read_indicators(parameters, slots), match_at(100 * parameters.columns()));
    slots[layout.row_slot(3)] = slots[layout.row_slot(4)] = slots[layout.rest_slot(100)] = 0.4;
    EXPECT_EQ(read_indicators(parameters, slots).outcome, Outcome::ambiguous);
  }
}

TEST(GroteParameters, KeepsItsBandOrRefuses) {
  for (const double threshold : {-0.5, 0.0, 0.95}) {
    const Parameters parameters =
        derive_parameters({512, threshold, most_capacity, Pooling::exact});
    EXPECT_LE(parameters.band.high - threshold, 0.03 + 1e-9);
    EXPECT_LE(threshold - parameters.band.low, 0.03 + 1e-9);
    check_parameters(parameters);
  }
  for (const double threshold : {0.5, 0.7, 0.9, 0.97}) {
    const Parameters parameters = derive_parameters({128, threshold, 16384, Pooling::power});
    const Power power = parameters.power();
    EXPECT_LT(16384 * std::max(power(parameters.band.low), power(-1)), power(threshold) / 3);
    EXPECT_GT(power(parameters.band.high), 3 * power(threshold));
    const Comparison comparison = derive_comparison(parameters);
    EXPECT_LE(ckks::fit_step(comparison.shape, std::size_t{1} << comparison.depth).excess, 1);
    check_parameters(parameters);
  }
  for (const Task& task : {Task{128, 0.3, 16384, Pooling::power},
                           {128, 1, 1, Pooling::power},
                           {128, 0.999, 1, Pooling::exact},
                           {128, -1, 1, Pooling::exact}}) {
    fetool::test::expect_error(Failure::bad_input, "resolve", [&] { derive_parameters(task); });
  }
}

TEST(GroteParameters, EveryNewRingCosts128BitsAndOnlyListedOnesAreRead) {
  for (const double threshold : {0.5, 0.55, 0.6, 0.7, 0.8, 0.9, 0.97}) {
    for (const std::size_t capacity : {1, 4096, 65536}) {
      const ckks::Parameters ring =
          derive_parameters({8, threshold, capacity, Pooling::power}).ckks;
      EXPECT_GE(ring::estimate_gate_bits(ring.degree, ring.modulus_bits()), 128) << threshold;
    }
  }
  Parameters exact = derive_parameters({8, 0.6, 1, Pooling::exact});
  EXPECT_GE(ring::estimate_gate_bits(exact.ckks.degree, exact.ckks.modulus_bits()), 128);
  exact.ckks = ckks::make_parameters(16384, 12, 3);
  check_parameters(exact);
  for (const auto& [degree, chain, special] :
       {std::array{16384, 12, 4}, {8192, 12, 3}, {16384, 11, 3}}) {
    exact.ckks = ckks::make_parameters(degree, chain, special);
    fetool::test::expect_error(Failure::bad_input, "not parameters",
                               [&] { check_parameters(exact); });
  }
}

TEST(GrotePooledRates, AgreeWithPoolsDrawnAtRandom) {
  std::mt19937_64 generator(3);
  const auto draw_scores = [&](double mean) {
    ScoreShares scores;
    for (int i = 0; i < 400; ++i) {
      scores.push_back({std::normal_distribution(mean, 0.1)(generator), 1.0 / 400});
    }
    return scores;
  };
  const ScoreShares genuine = draw_scores(0.5);
  const ScoreShares impostor = draw_scores(0.2);
  for (const PooledRate& rate : pooled_rates(genuine, impostor, 0.42)) {
    if (rate.group_size != 16 || rate.alpha % 4 != 0 || rate.alpha == 0) {
      continue;
    }
    const Power power = power_for(rate.alpha, power_band(0.42, rate.alpha, 256));
    const auto any_of = [&](const ScoreShares& scores) { return scores[generator() % 400].score; };
    constexpr int trials = 20000;
    double extra_alarms = 0;
    double misses = 0;
    for (int trial = 0; trial < trials; ++trial) {
      const double first = any_of(impostor);
      double largest = first;
      double others = 0;
      for (int member = 1; member < 16; ++member) {
        const double score = any_of(impostor);
        largest = std::max(largest, score);
        others += power(score);
      }
      const double room = power(rate.threshold) - others;
      extra_alarms += (power(first) > room ? 1 : 0) - (largest >= 0.42 ? 1 : 0);
      misses += power(any_of(genuine)) < room ? 1 : 0;
    }
    EXPECT_NEAR(extra_alarms / trials, 0, 0.012) << rate.alpha;
    EXPECT_NEAR(misses / trials, rate.pool_misses, 0.012) << rate.alpha;
  }
}

}  // namespace
}  // namespace fetool::grote::test
