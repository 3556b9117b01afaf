#include "core/protocol/tuning.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/protocol/site.hpp"
#include "core/protocol/wire.hpp"
#include "core/store/log.hpp"
#include "core/store/policy.hpp"

namespace fetool {
namespace {

// These follow from the ones that can be set.
constexpr std::array<std::string_view, 4> derived_params{"min_bits_chosen", "band_low", "band_high",
                                                         "alpha"};

// The furthest multiple of the step towards `end` that resolves, by bisection.
double edge_of_range(const ThresholdRange& range, double end,
                     const std::function<bool(double)>& resolves) {
  const double step = std::copysign(range.step, end - range.own);
  const double start = std::floor(range.own / step + 1e-6);
  double good = start;
  for (double bad = std::floor(end / step + 1e-6) + 1; bad - good > 1.5;) {
    const double middle = std::floor((good + bad) / 2);
    (resolves(middle * step) ? good : bad) = middle;
  }
  return good == start ? range.own : good * step + 0.0;
}

}  // namespace

Json tuned(Json params, const std::string& tuning) {
  const Json changes = tuning.empty() ? Json::object() : parse_json_object(tuning);
  for (const auto& change : changes.items()) {
    if (std::ranges::count(tunable_params, change.key()) == 0 &&
        std::ranges::count(derived_params, change.key()) == 0) {
      throw bad_input("damaged: the parameter {} cannot be changed", in_quotes(change.key()));
    }
  }
  params.update(changes);
  return params;
}

void tuning_detail(Wire& wire, std::string& tuning) {
  if (!tuning.empty() || wire.has_detail("tuning")) {
    wire.detail("tuning", tuning);
  }
}

void require_resolvable(double threshold, const ThresholdRange& range,
                        const std::function<bool(double)>& resolves) {
  if (threshold != range.own &&
      (threshold < range.least || threshold > range.most || !resolves(threshold))) {
    throw usage_error("this setup cannot resolve the threshold {}; it takes {:.6g} to {:.6g}",
                      threshold, edge_of_range(range, range.least, resolves),
                      edge_of_range(range, range.most, resolves))
        .with_hint("any other needs a new setup");
  }
}

void add_tuning_exchanges(std::vector<Exchange>& exchanges,
                          const std::vector<std::string_view>& servers) {
  const auto enrollers = std::ranges::find(exchanges, "enroll", &Exchange::name)->starters;
  exchanges.push_back({.steps = {step({servers.front()}, {}, &Party::describe_gallery)},
                       .starters = enrollers,
                       .use = Exchange::describing});
  exchanges.push_back({"gallery set", {step(servers, "gallery set", &Party::tune)}});
}

std::string Party::tuning() {
  return store::Policy::of(database()).tuning;
}

Json Party::params() {
  return at_place(database().path(), [&] { return tuned(setup().params, tuning()); });
}

GalleryState Party::describe_gallery() {
  const std::string own = tuning();
  return {fmt::format("{} {}", revision(), own), own};
}

void Party::require_revision(const std::string& expected) {
  if (!expected.empty() && describe_gallery().revision != expected) {
    throw refusal("the gallery has changed since it was searched for these people")
        .with_remedy(Remedy::try_again);
  }
}

Tuned Party::tune(const NewParams& changes) {
  if (changes.values.empty()) {
    return {params()};
  }
  store::Transaction transaction(database());
  Json now = params();
  now.update(changes.values);
  if (changes.values.contains("min_bits")) {
    now["min_bits_chosen"] = true;
  }
  if (const auto retune = site().protocol().retune) {
    retune(setup().params, now);
  }
  Json differing = Json::object();
  std::vector<std::string> words;
  for (const auto& param : now.items()) {
    if (param.value() != setup().params.value(param.key(), Json())) {
      differing[param.key()] = param.value();
    }
    if (changes.values.contains(param.key())) {
      words.push_back(param.key() + ' ' + json_line(param.value()));
    }
  }
  store::Policy policy = store::Policy::of(database());
  policy.tuning = differing.empty() ? "" : json_line(differing);
  policy.save(database());
  store::Log(database()).add({.event = "policy", .detail = join(words, ", ")});
  transaction.commit();
  return {now, true};
}

}  // namespace fetool
