#include "cli/calibrate_strangers.hpp"

#include <set>

namespace fetool::cli {
namespace {

constexpr double most_turned_away = 0.2;
constexpr double most_false_matches = 0.01;
constexpr double most_let_in = 0.1;

std::optional<std::string> caution_of_strangers(const calibration::Report& report,
                                                const calibration::Rate& rate) {
  using calibration::percent;
  if (rate.value > most_false_matches) {
    return fmt::format("{} of strangers match any one person, so this threshold protects little",
                       percent(rate.value));
  }
  if (rate.high > most_false_matches) {
    return fmt::format(
        "the data is too small to show that this threshold keeps strangers out: up to {} of them "
        "may match any one person",
        percent(rate.high));
  }
  for (const std::uint64_t size : gallery_sizes(report)) {
    const calibration::Rate admitted = in_gallery(rate, size);
    if (admitted.high > most_let_in && size <= report.gallery_size.value_or(size)) {
      return fmt::format(
          "do not rely on this threshold in a gallery of {} or more, where up to {} of strangers "
          "may "
          "get in",
          size, percent(admitted.high));
    }
  }
  return std::nullopt;
}

}  // namespace

calibration::Rate in_gallery(const calibration::Rate& rate, std::uint64_t size) {
  const auto of = [&](double value) { return calibration::false_positive_rate(value, size); };
  return {0, of(rate.value), of(rate.low), of(rate.high)};
}

std::vector<std::uint64_t> gallery_sizes(const calibration::Report& report) {
  const std::set<std::uint64_t> sizes{10, 100, 1000, 10000, report.gallery_size.value_or(10)};
  return {sizes.begin(), sizes.end()};
}

std::vector<std::string> cautions_for(const calibration::Report& report) {
  const auto& quantised = report.quantised;
  const calibration::OperatingPoint& point = quantised ? quantised->point : report.point;
  std::vector<std::string> cautions;
  if (point.false_non_matches.value > most_turned_away) {
    cautions.push_back(fmt::format(
        "this threshold turns away {} of genuine pairs, so it is of little use; check the labels, "
        "the encoder and its metric",
        calibration::percent(point.false_non_matches.value)));
  }
  if (auto caution = caution_of_strangers(report, point.false_matches)) {
    cautions.push_back(std::move(*caution));
  }
  if (const auto flaw = quantised ? quantised->quantiser.flaw() : std::nullopt) {
    cautions.push_back(fmt::format("`setup monchi` refuses these options: {}", flaw->what()));
  }
  return cautions;
}

}  // namespace fetool::cli
