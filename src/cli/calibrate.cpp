#include "cli/calibration/calibrate.hpp"

#include <filesystem>

#include "cli/calibrate_pooling.hpp"
#include "cli/calibrate_strangers.hpp"
#include "cli/commands/dispatch.hpp"
#include "cli/print.hpp"
#include "cli/verb.hpp"
#include "core/base/output_file.hpp"
#include "core/base/text.hpp"

namespace fetool::cli {
namespace {

using calibration::Curves;
using calibration::OperatingPoint;
using calibration::percent;
using calibration::Rate;
using calibration::Report;

std::string with_interval(const Rate& rate) {
  return fmt::format("{} ({} to {})", percent(rate.value), percent(rate.low), percent(rate.high));
}

std::string rule_text(const calibration::ScoreKind& kind) {
  using calibration::MatchRule;
  if (kind.rule == MatchRule::below) {
    return "<";
  }
  return kind.rule == MatchRule::at_least ? ">=" : "<=";
}

auto ascending_interval(const Report& report) {
  const auto [strict, lenient] = report.interval;
  return report.curves.kind.rule == calibration::MatchRule::at_least ? std::pair(lenient, strict)
                                                                     : std::pair(strict, lenient);
}

// Of the matcher as it really runs, which is quantised if the kind is.
std::string setup_options(const Report& report) {
  const auto& quantised = report.quantised;
  const Curves& curves = quantised ? quantised->curves : report.curves;
  const std::string& others = curves.kind.setup_options;
  return fmt::format("{}{}--threshold {}", others, others.empty() ? "" : " ",
                     curves.grid.text(report.point.threshold));
}

// As in a paper's table, each form of the score gets its own threshold for the target.
OperatingPoint point_for(const Curves& curves, double target) {
  return point_at(curves, threshold_for(curves, target));
}

std::vector<std::string> rates_column(const std::string& title, const Report& report,
                                      const Curves& curves, const calibration::EqualError& equal,
                                      const OperatingPoint& point) {
  std::vector<std::string> cells{
      title,
      with_interval(point.false_matches),
      fmt::format("{} of {}", point.false_matches.errors, curves.false_matches.pairs()),
      with_interval(point.false_non_matches),
      fmt::format("{} of {}", point.false_non_matches.errors, curves.false_non_matches.pairs()),
      with_interval(equal.rate),
      curves.grid.text(equal.threshold),
      ""};
  if (report.target && report.quantised) {
    const OperatingPoint own = point_for(curves, *report.target);
    cells.back() = fmt::format("{} at {}", percent(own.false_non_matches.value),
                               curves.grid.text(own.threshold));
  }
  for (const std::uint64_t size : gallery_sizes(report)) {
    cells.push_back(with_interval(in_gallery(point.false_matches, size)));
  }
  return cells;
}

Table rates_table(const Report& report) {
  Table columns{
      {"", "false match rate (FMR)", "  impostor pairs", "false non-match rate (FNMR)",
       "  genuine pairs", "equal error rate", "  at threshold", "least FNMR for the target"},
      rates_column(report.quantised ? "not quantised" : "as match scores: quantising costs nothing",
                   report, report.curves, report.equal_error, report.point)};
  for (const std::uint64_t size : gallery_sizes(report)) {
    columns.front().push_back(fmt::format("strangers who get in, gallery of {}", size));
  }
  if (const auto& quantised = report.quantised) {
    columns.push_back(
        rates_column(fmt::format("quantised at scale {}, as in monchi", quantised->quantiser.scale),
                     report, quantised->curves, quantised->equal_error, quantised->point));
  }
  Table rows(columns.front().size());
  for (const std::vector<std::string>& column : columns) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      rows[row].push_back(column[row]);
    }
  }
  std::erase_if(rows, [](const auto& row) { return row[1].empty(); });
  return rows;
}

std::string text_report(const Report& report) {
  const Curves& curves = report.curves;
  const auto threshold = [&](std::optional<std::size_t> index) {
    return index ? curves.grid.text(*index) : "beyond the data";
  };
  Table rows{{"templates", fmt::format("{}, of {} people", report.templates, report.people)},
             {"match if", fmt::format("{} {} threshold", curves.kind.name, rule_text(curves.kind))},
             {"threshold", threshold(report.point.threshold)},
             {"setup options", setup_options(report)}};
  if (report.target) {
    const auto [low, high] = ascending_interval(report);
    rows[2][1] += fmt::format(" ({} to {}), for a false match rate of {}", threshold(low),
                              threshold(high), percent(*report.target));
  }
  if (report.is_strictest) {
    rows[2][1] += fmt::format(", the strictest that the data supports ({})",
                              count_of(curves.false_matches.pairs(), "impostor pair"));
  }
  if (curves.unscored_pairs > 0) {
    rows.push_back(
        {"not comparable", count_of(curves.unscored_pairs, "pair") + ", which never match"});
  }
  for (const std::string& caution : cautions_for(report)) {
    rows.push_back({"caution", caution});
  }
  return fmt::format(
      "{}\n{}\nIn brackets: 95% confidence intervals, which allow for pairs that share a person.\n"
      "A stranger gets in by matching anyone in the gallery (the FPIR).\n",
      format_table(rows), format_table(rates_table(report)));
}

void add_rate(Json& object, const std::string& name, const Rate& rate) {
  object[name] = rate.value;
  object[name + "_interval"] = {rate.low, rate.high};
}

Json point_json(const Curves& curves, const OperatingPoint& point) {
  Json object{{"threshold", curves.grid.value(point.threshold)},
              {"false_matches", point.false_matches.errors},
              {"false_non_matches", point.false_non_matches.errors}};
  add_rate(object, "fmr", point.false_matches);
  add_rate(object, "fnmr", point.false_non_matches);
  return object;
}

Json rates_json(const Report& report, const Curves& curves, const calibration::EqualError& equal,
                const OperatingPoint& point) {
  Json object = point_json(curves, point);
  if (report.gallery_size) {
    add_rate(object, "fpir", in_gallery(point.false_matches, *report.gallery_size));
  }
  for (const std::uint64_t size : gallery_sizes(report)) {
    Json entry{{"gallery_size", size}};
    add_rate(entry, "fpir", in_gallery(point.false_matches, size));
    object["fpir_by_gallery_size"].push_back(entry);
  }
  add_rate(object, "eer", equal.rate);
  object["eer_threshold"] = curves.grid.value(equal.threshold);
  if (report.target && report.quantised) {
    object["at_target"] = point_json(curves, point_for(curves, *report.target));
  }
  return object;
}

Json json_report(const Report& report) {
  const Curves& curves = report.curves;
  Json object{{"templates", report.templates},
              {"people", report.people},
              {"genuine_pairs", curves.false_non_matches.pairs()},
              {"impostor_pairs", curves.false_matches.pairs()},
              {"unscored_pairs", curves.unscored_pairs},
              {"score", curves.kind.name},
              {"match_if", rule_text(curves.kind)}};
  object.update(rates_json(report, curves, report.equal_error, report.point));
  if (report.target) {
    const auto value = [&](std::optional<std::size_t> index) {
      return index ? Json(curves.grid.value(*index)) : Json();
    };
    object["target_fmr"] = *report.target;
    const auto [low, high] = ascending_interval(report);
    object["threshold_interval"] = {value(low), value(high)};
  }
  if (report.gallery_size) {
    object["gallery_size"] = *report.gallery_size;
  }
  if (const auto& quantised = report.quantised) {
    object["quantised"] =
        rates_json(report, quantised->curves, quantised->equal_error, quantised->point);
    object["quantised"]["scale"] = quantised->quantiser.scale;
  }
  object["setup_options"] = setup_options(report);
  object["cautions"] = cautions_for(report);
  return object;
}

void refuse_plot_over_input(const std::string& plot, const Request& request) {
  std::vector<std::string> inputs = request.operands;
  for (const char* option : {"labels", "mask"}) {
    inputs.push_back(request.options.text(option).value_or("-"));
  }
  for (const std::string& input : inputs) {
    std::error_code absent;
    if (plot == "-" ||
        std::filesystem::equivalent(plot, input == "-" ? "/dev/stdin" : input, absent)) {
      throw usage_error("--plot {} is {}", plot,
                        plot == "-" ? "where the report goes" : "also an input");
    }
  }
}

int run_calibrate(const Request& request, Console& console) {
  std::optional<OutputFile> picture;
  if (const auto path = request.options.text("plot")) {
    refuse_plot_over_input(*path, request);
    OutputPolicy policy = plain_output_policy(*path, request.force);
    policy.durable = false;
    picture.emplace(*path, policy);
  }
  const bool power = request.options.choice(pooling_option.name, {"exact", "power"}) == "power";
  const Report report = calibration::calibrate(request.operands, request.options);
  const auto pooled = power ? pooled_rates_of(report) : std::vector<grote::PooledRate>();
  if (picture) {
    picture->write(bytes_of(calibration::plot(report)));
    picture->commit();
  }
  if (report.target && !report.interval.strict) {
    console.warn("the data is too small to say how much stricter the threshold may need to be");
  }
  Json object = json_report(report);
  std::string text = text_report(report);
  if (!pooled.empty()) {
    object["pooled"] = pooling_json(pooled);
    text += pooling_text(pooled);
  }
  print(request.json ? json_line(object) + '\n' : text);
  return success;
}

}  // namespace

Verb calibrate_verb() {
  return {
      .name = "calibrate",
      .summary = "measure error rates on labelled templates, and choose a threshold",
      .usage = "[--labels FILE] [--fmr RATE] [TEMPLATES...]",
      .example =
          "printf '%s\\n' ann,9,1,1 ann,8,2,1 bob,1,9,2 bob,2,7,5 cy,1,4,8 cy,4,1,9 > faces.csv\n"
          "fetool calibrate --fmr 0.25 --plot det.svg faces.csv",
      .options =
          [] {
            return OptionSpecs{
                       {"plot", "FILE", "draw the DET curve and the scores' histograms, as SVG"},
                       pooling_option} +
                   calibration::calibration_options();
          },
      .run = run_calibrate};
}

}  // namespace fetool::cli
