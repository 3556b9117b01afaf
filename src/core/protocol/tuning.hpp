#pragma once

#include <functional>

#include "core/protocol/exchange.hpp"

// The parameters that an operator changes while a gallery is in use. Files keep the setup's in
// their headers, and the server's store has those that differ, as one line of JSON: its tuning.
namespace fetool {

// Those that can be set. A setup has only some of them.
constexpr std::array<std::string_view, 4> tunable_params{"threshold", "min_bits", "max_attempts",
                                                         "max_queries"};

// `params` with the tuning laid over them. Bad input if it would change anything else.
Json tuned(Json params, const std::string& tuning);

// A detail of the message in which the server tells another party. It is left out if it is empty.
void tuning_detail(Wire& wire, std::string& tuning);

// A usage error unless `resolves(threshold)`. It gives the range around the setup's own threshold
// that would do, to within `step`, and looks no further than `least` and `most`.
struct ThresholdRange {
  double own;
  double least;
  double most;
  double step;
};
void require_resolvable(double threshold, const ThresholdRange& range,
                        const std::function<bool(double)>& resolves);

// Adds `gallery set` at the servers, and the exchange in which the first of them describes its
// gallery to those who enrol.
void add_tuning_exchanges(std::vector<Exchange>& exchanges,
                          const std::vector<std::string_view>& servers);

}  // namespace fetool
