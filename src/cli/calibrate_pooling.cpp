#include "cli/calibrate_pooling.hpp"

#include <cmath>

#include "core/base/error.hpp"

namespace fetool::cli {
namespace {

grote::ScoreShares score_shares(const calibration::Curves& curves,
                                const calibration::ErrorCurve& curve) {
  grote::ScoreShares shares;
  double above = 0;
  for (std::size_t index = 0; index < curves.grid.size(); ++index) {
    if (curve.matching(index) > above) {
      shares.push_back({curves.grid.value(index), curve.matching(index) - above});
      above = curve.matching(index);
    }
  }
  return shares;
}

// A row for each group size, and a column for exact pooling and then each alpha.
template <class Cell>
std::string pooling_table(const std::vector<grote::PooledRate>& rates, std::string_view title,
                          Cell cell) {
  Table rows{{"group size"}};
  const grote::PooledRate* exact = nullptr;
  for (const grote::PooledRate& rate : rates) {
    if (rate.alpha == 0) {
      exact = &rate;
      rows.push_back({std::to_string(rate.group_size)});
    }
    if (rows.size() == 2) {
      rows[0].push_back(rate.alpha == 0 ? "exact" : fmt::format("alpha {}", rate.alpha));
    }
    rows.back().push_back(cell(rate, *exact) +
                          (rate.as_set_up ? fmt::format(" (alpha {})", rate.alpha) : ""));
  }
  rows[0].emplace_back("as setup chooses");
  return fmt::format("\n{}:\n{}", title, format_table(rows));
}

template <double grote::PooledRate::* Misses>
std::string added_misses(const grote::PooledRate& rate, const grote::PooledRate& exact) {
  if (rate.alpha == 0) {
    return fmt::format("{:.2f}%", 100 * (rate.*Misses));
  }
  // Adding zero drops the sign of a difference that rounds to nothing.
  return fmt::format("{:+.2f}%", std::round(1e4 * (rate.*Misses - exact.*Misses)) / 100 + 0.0);
}

}  // namespace

std::vector<grote::PooledRate> pooled_rates_of(const calibration::Report& report) {
  const calibration::Curves& curves = report.curves;
  if (curves.kind.rule != calibration::MatchRule::at_least || curves.kind.least != -1) {
    throw usage_error("--pooling is for cosine similarity, not {}", curves.kind.name);
  }
  return grote::pooled_rates(score_shares(curves, curves.false_non_matches),
                             score_shares(curves, curves.false_matches),
                             curves.grid.value(report.point.threshold));
}

std::string pooling_text(const std::vector<grote::PooledRate>& rates) {
  const auto threshold = [](const grote::PooledRate& rate, const grote::PooledRate& /*exact*/) {
    return fmt::format("{:.3f}", rate.threshold);
  };
  return pooling_table(rates, "Pooled thresholds, at which strangers light a pool equally often",
                       threshold) +
         pooling_table(rates, "Genuine probes that one pool misses, and what power pooling adds",
                       added_misses<&grote::PooledRate::pool_misses>) +
         pooling_table(rates, "The same for a square grid, whose row and column must both light",
                       added_misses<&grote::PooledRate::grid_misses>);
}

Json pooling_json(const std::vector<grote::PooledRate>& rates) {
  Json list = Json::array();
  for (const grote::PooledRate& rate : rates) {
    list.push_back({{"pooling", rate.alpha == 0 ? "exact" : "power"},
                    {"alpha", rate.alpha == 0 ? Json() : Json(rate.alpha)},
                    {"as_set_up", rate.as_set_up},
                    {"group_size", rate.group_size},
                    {"threshold", std::round(1e4 * rate.threshold) / 1e4},
                    {"pool_fnmr", rate.pool_misses},
                    {"grid_fnmr", rate.grid_misses}});
  }
  return list;
}

}  // namespace fetool::cli
