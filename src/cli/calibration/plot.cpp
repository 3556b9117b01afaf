// Draws the DET curve and the score histograms. No text of the user's appears in the picture.

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include "cli/calibration/calibrate.hpp"

namespace fetool::calibration {
namespace {

constexpr std::string_view blue = "#0b6bb5";
constexpr std::string_view orange = "#d55e00";
constexpr std::string_view dark = "#222";
constexpr double top = 70;
constexpr double side = 380;
constexpr double bottom = top + side;

// The inverse of the normal distribution function, on whose scale normal scores give a line.
double probit(double probability) {
  double low = -9;
  double high = 9;
  while (high - low > 1e-4) {
    const double middle = (low + high) / 2;
    (std::erfc(-middle / std::numbers::sqrt2) / 2 < probability ? low : high) = middle;
  }
  return low;
}

// 1, 2 or 5 times a power of ten, and at least `least`.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) {
      return factor * power;
    }
  }
  return 10 * power;
}

// A square frame, and what is drawn in it.
class Panel {
 public:
  Panel(double left, std::string_view title, std::string_view across, std::string_view up)
      : left_(left) {
    text(left + side / 2, top - 12, title, R"(text-anchor="middle" font-weight="bold")");
    text(left + side / 2, bottom + 38, across, R"(text-anchor="middle")");
    text(0, 0, up,
         fmt::format(R"svg(text-anchor="middle" transform="translate({} {}) rotate(-90)")svg",
                     left - 50, top + side / 2));
  }

  // Positions run from 0 to 1, rightwards and upwards.
  std::string point(double x, double y) const {
    return fmt::format("{:.1f},{:.1f} ", left_ + side * std::clamp(x, 0.0, 1.0),
                       bottom - side * std::clamp(y, 0.0, 1.0));
  }

  void line(std::string_view points, std::string_view colour, std::string_view style = "") {
    svg_ += fmt::format("<polyline points=\"{}\" stroke=\"{}\" {}/>\n", points, colour, style);
  }

  void tick_across(double x, double value, std::string_view prefix = "") {
    line(point(x, 0) + point(x, 1), "#e2e2e2");
    text(left_ + side * x, bottom + 17, fmt::format("{}{:g}", prefix, value),
         R"(text-anchor="middle" font-size="11")");
  }

  void tick_up(double y, double value, std::string_view prefix = "") {
    line(point(0, y) + point(1, y), "#e2e2e2");
    text(left_ - 6, bottom - side * y + 4, fmt::format("{}{:g}", prefix, value),
         R"(text-anchor="end" font-size="11")");
  }

  // A line of the legend, below the frame.
  void key(std::string_view label, std::string_view colour, std::string_view style) {
    const double y = bottom + 62 + 18 * keys_++;
    line(fmt::format("{},{} {},{}", left_, y - 4, left_ + 24, y - 4), colour, style);
    text(left_ + 32, y, label, R"(font-size="12")");
  }

  std::string finish() {
    line(point(0, 0) + point(1, 0) + point(1, 1) + point(0, 1) + point(0, 0), dark);
    return svg_;
  }

 private:
  void text(double x, double y, std::string_view words, std::string_view style) {
    svg_ += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" fill=\"{}\" {}>{}</text>\n", x, y, dark,
                        style, words);
  }

  double left_;
  int keys_ = 0;
  std::string svg_;
};

// An axis of error rates, from just below the least that so many pairs can show.
class RateAxis {
 public:
  RateAxis(std::uint64_t pairs, double most)
      : least_(std::min(0.01, std::pow(10, -std::ceil(std::log10(pairs))))),
        start_(probit(least_)),
        end_(probit(most)) {}

  double operator()(double rate) const { return (probit(rate) - start_) / (end_ - start_); }

  // Labels need room, so those that crowd the one before are left out.
  template <class Tick>
  void ticks(double room, Tick tick) const {
    double previous = -1;
    for (const double rate :
         {1e-10, 1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99}) {
      const double at = (*this)(rate);
      if (at > -1e-3 && at < 1.001 && at - previous >= room) {
        tick(at, 100 * rate, at < 1e-3 ? "&#8804;" : "");  // A rate of 0 is drawn on the frame.
        previous = at;
      }
    }
  }

 private:
  double least_;
  double start_;
  double end_;
};

std::string det_panel(const Report& report) {
  Panel panel(80, "Detection error trade-off", "False match rate (%)", "False non-match rate (%)");
  const Rate& accepts = report.point.false_matches;
  const Rate& rejects = report.point.false_non_matches;
  const double most =
      std::max({accepts.value, rejects.value, report.equal_error.rate.value}) < 0.4 ? 0.5 : 0.99;
  const RateAxis x(report.curves.false_matches.pairs(), most);
  const RateAxis y(report.curves.false_non_matches.pairs(), most);
  x.ticks(0.11, [&](auto... tick) { panel.tick_across(tick...); });
  y.ticks(0.05, [&](auto... tick) { panel.tick_up(tick...); });

  const auto draw = [&](const Curves& curves, std::string_view name, std::string_view colour,
                        std::string_view style) {
    std::string points;
    std::string previous;
    for (std::size_t at = 0; at < curves.grid.size(); ++at) {
      const std::string point =
          panel.point(x(curves.false_matches.value(at)), y(curves.false_non_matches.value(at)));
      points += std::exchange(previous, point) == point ? "" : point;
    }
    panel.line(points, colour, style);
    panel.key(name, colour, style);
  };
  draw(report.curves, report.curves.kind.name, blue, R"(stroke-width="2.5")");
  if (report.quantised) {
    draw(report.quantised->curves,
         fmt::format("quantised at scale {}", report.quantised->quantiser.scale), orange,
         R"(stroke-width="1.5" stroke-dasharray="5 3")");
  }

  const double equal = report.equal_error.rate.value;
  const std::string_view dot =
      R"(stroke-width="9" stroke-linecap="round" stroke-dasharray="0.01 99")";
  panel.line(panel.point(x(equal), y(equal)) + panel.point(x(equal) + 0.01, y(equal)), "#009e73",
             dot);
  panel.key("equal error rate " + percent(equal), "#009e73",
            fmt::format(R"svg({} transform="translate(12)")svg", dot));
  const std::string_view bar = R"(stroke-width="1.5")";
  panel.line(panel.point(x(accepts.low), y(rejects.value)) +
                 panel.point(x(accepts.high), y(rejects.value)),
             dark, bar);
  panel.line(panel.point(x(accepts.value), y(rejects.low)) +
                 panel.point(x(accepts.value), y(rejects.high)),
             dark, bar);
  panel.key(fmt::format("threshold {}, with 95% intervals",
                        report.curves.grid.text(report.point.threshold)),
            dark, bar);
  return panel.finish();
}

std::string histogram_panel(const Report& report) {
  const Curves& curves = report.curves;
  Panel panel(570, "Scores", curves.kind.name, "Share of the class's pairs (%)");
  const auto matching = [&](std::size_t at) {
    return curves.false_matches.matching(at) + curves.false_non_matches.matching(at);
  };
  std::size_t first = 0;
  std::size_t last = curves.grid.size() - 1;
  while (first + 1 < report.point.threshold && matching(first + 1) == 0) {
    ++first;
  }
  while (last > std::max(first, report.point.threshold) + 1 &&
         matching(last - 1) == matching(last)) {
    --last;
  }
  const std::size_t width = divide_up(last - first, 70);
  const auto [low, high] = std::minmax({curves.grid.value(first), curves.grid.value(last)});
  const double margin = (high - low) / 30;
  const auto x = [start = low - margin, span = high - low + 2 * margin](double score) {
    return (score - start) / span;
  };
  const auto bin_share = [&](const ErrorCurve& curve, std::size_t at) {
    // Scores that match at the very strictest threshold belong to the first bin.
    return curve.matching(std::min(at + width, last)) - (at == 0 ? 0 : curve.matching(at));
  };
  double tallest = 0.01;
  for (std::size_t at = first; at < last; at += width) {
    tallest = std::max(
        {tallest, bin_share(curves.false_matches, at), bin_share(curves.false_non_matches, at)});
  }
  tallest *= 1.05;
  const double across = round_step((high - low) / 7);
  for (auto tick = std::llround(std::ceil(low / across));
       static_cast<double>(tick) * across <= high; ++tick) {
    panel.tick_across(x(static_cast<double>(tick) * across), static_cast<double>(tick) * across);
  }
  const double up = round_step(tallest / 7);
  for (int tick = 0; tick * up <= tallest; ++tick) {
    panel.tick_up(tick * up / tallest, 100 * tick * up);
  }

  const auto draw = [&](const ErrorCurve& curve, std::string_view name, std::string_view colour) {
    std::string points = panel.point(x(curves.grid.value(first)), 0);
    for (std::size_t at = first; at < last; at += width) {
      const double height = bin_share(curve, at) / tallest;
      points += panel.point(x(curves.grid.value(at)), height) +
                panel.point(x(curves.grid.value(std::min(at + width, last))), height);
    }
    panel.line(points + panel.point(x(curves.grid.value(last)), 0), colour,
               fmt::format(R"(fill="{}" fill-opacity="0.35")", colour));
    panel.key(fmt::format("{} {} pairs", curve.pairs(), name), colour,
              R"(stroke-width="10" stroke-opacity="0.6")");
  };
  draw(curves.false_matches, "impostor", orange);
  draw(curves.false_non_matches, "genuine", blue);
  const double threshold = x(curves.grid.value(report.point.threshold));
  const std::string_view dashes = R"(stroke-width="1.5" stroke-dasharray="4 3")";
  panel.line(panel.point(threshold, 0) + panel.point(threshold, 1), dark, dashes);
  panel.key("threshold " + curves.grid.text(report.point.threshold), dark, dashes);
  return panel.finish();
}

}  // namespace

std::string plot(const Report& report) {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="980" height="585" viewBox="0 0 980 585" fill="none" font-family="sans-serif" font-size="13">
<rect width="980" height="585" fill="white"/>
<text x="490" y="26" fill="{}" text-anchor="middle" font-size="16">{} templates of {} people</text>
{}{}</svg>
)",
      dark, report.templates, report.people, det_panel(report), histogram_panel(report));
}

}  // namespace fetool::calibration
