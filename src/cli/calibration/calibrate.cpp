#include "cli/calibration/calibrate.hpp"

#include <algorithm>
#include <cmath>

#include "cli/calibration/template_kind.hpp"
#include "cli/input/ids.hpp"
#include "cli/input/iris_reader.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace fetool::calibration {
namespace {

// The first kind that claims the input reads it.
const std::vector<TemplateKind>& template_kinds() {
  static const std::vector<TemplateKind> kinds{
      face_kind(),
      iris_kind(),
      embedding_kind(),
  };
  return kinds;
}

const TemplateKind& choose_kind(TemplateFiles& files, const Options& options) {
  const ByteView start = files.first().peek(std::size_t{64} << 10);
  const TemplateKind& chosen = *std::ranges::find_if(
      template_kinds(), [&](const TemplateKind& kind) { return kind.claims(options, start); });
  for (const TemplateKind& kind : template_kinds()) {
    for (const OptionSpec& option : kind.options) {
      if (&kind != &chosen && options.has(option.name)) {
        throw usage_error("--{} is for {}, but these are {}", option.name, kind.name, chosen.name);
      }
    }
  }
  return chosen;
}

std::optional<double> target_rate(const Options& options,
                                  std::optional<std::uint64_t> gallery_size) {
  const std::array goals{"fmr", "fpir", "threshold"};
  if (std::ranges::count_if(goals, [&](const char* goal) { return options.has(goal); }) > 1) {
    throw usage_error("give only one of --fmr, --fpir and --threshold");
  }
  if (const auto rate = options.real("fpir", 1e-15, 0.999)) {
    options.require("gallery-size");
    return false_match_rate_for(*rate, *gallery_size);
  }
  return options.real("fmr", 1e-15, 0.999);
}

// The rule of three: with fewer pairs, even no false match at all would not show the target.
void check_support(const People& people, std::size_t templates, std::optional<double> target) {
  if (people.size() < 2) {
    throw bad_input("all the templates have one label, so there are no impostor pairs");
  }
  if (people.genuine_pairs() == 0 && people.has_gallery()) {
    throw bad_input("nobody has more templates than --samples enrols, so there are no probes");
  }
  if (people.genuine_pairs() == 0) {
    throw bad_input("no two templates have the same label, so there are no genuine pairs")
        .with_hint("a label names the person, not the image; --id-column chooses its column");
  }
  const auto pairs = static_cast<double>(people.impostor_pairs());
  if (target && *target * pairs < 3 - 1e-9) {
    const double needed = std::ceil(3 / *target - 1e-6);
    const double digit = std::pow(10, std::floor(std::log10(3 / pairs)) - 1);
    const std::string more =
        fmt::format("bring about {:.0f} templates or more",
                    std::ceil(static_cast<double>(templates) * std::sqrt(needed / pairs)));
    throw bad_input("{} are too few for a false match rate of {:.3g}, which takes at least {:.0f}",
                    count_of(people.impostor_pairs(), "impostor pair"), *target, needed)
        .with_hint(pairs <= 3 ? more
                              : fmt::format("{}, or aim for --fmr {:.2g} or above", more,
                                            std::ceil(3 / pairs / digit) * digit));
  }
}

std::size_t stated_threshold(const ThresholdGrid& grid, double threshold) {
  const auto found = grid.find(threshold);
  if (!found) {
    throw usage_error("--threshold {} is not among those tried: {}, {} and so on to {}", threshold,
                      grid.text(0), grid.text(1), grid.text(grid.size() - 1));
  }
  return *found;
}

// Measures the matcher as setup would make it at `threshold`, and returns a threshold at which it
// meets the target too. The rounding depends on the threshold, so a stricter one is measured anew.
std::size_t measure_quantised(Report& report, const Scorer& scorer, const People& people,
                              std::size_t threshold) {
  std::optional<Quantised>& measured = report.quantised;
  while (const auto quantiser = scorer.quantiser(report.curves.grid.value(threshold))) {
    const auto rounded = scorer.quantised(*quantiser);
    if (!measured || measured->quantiser.scale != quantiser->scale ||
        measured->quantiser.rounding != quantiser->rounding) {
      measured.emplace(Quantised{*quantiser, score_all_pairs(*rounded, people)});
    }
    measured->quantiser = *quantiser;
    measured->curves.kind = rounded->kind();
    const auto target =
        report.is_strictest ? least_supported_rate(measured->curves) : report.target;
    const std::size_t own = target ? threshold_for(measured->curves, *target) : threshold;
    if (own >= threshold) {
      measured->equal_error = find_equal_error(measured->curves);
      measured->point = point_at(measured->curves, threshold);
      break;
    }
    threshold = own;
  }
  return threshold;
}

}  // namespace

TemplateFiles::TemplateFiles(std::vector<std::string> paths, const Options& options)
    : paths_(std::move(paths)),
      first_(Source::open(paths_.empty() ? "-" : paths_.front())),
      labels_(options, "labels") {}

void TemplateFiles::for_each(const std::function<void(Source&)>& read) {
  read(first_);
  for (std::size_t index = 1; index < paths_.size(); ++index) {
    Source source = Source::open(paths_[index]);
    read(source);
  }
}

OptionSpecs calibration_options() {
  OptionSpecs options{
      {"labels", "FILE", "whose each template is; by default, the templates' own ids"},
      {"fmr", "RATE", "find the threshold for this false match rate, such as 1e-3"},
      {"fpir", "RATE", "find it for this chance that a stranger matches anyone in a gallery"},
      {"gallery-size", "N", "the number of templates that a search covers"},
      {"samples", "N", "enrol each person's first N templates, and take the others as probes"},
      {"threshold", "X", "measure the rates at this threshold"}};
  for (const TemplateKind& kind : template_kinds()) {
    options = options + kind.options;
  }
  return options + input::iris_reading_options();
}

Report calibrate(std::vector<std::string> paths, const Options& options) {
  const std::optional<std::uint64_t> gallery_size = options.integer("gallery-size", 1, INT64_MAX);
  const auto target = target_rate(options, gallery_size);
  const auto stated = options.real("threshold", -1e10, 1e10);
  TemplateFiles files(std::move(paths), options);
  const auto scorer = choose_kind(files, options).load(files, options);

  People people(files.labels().take(), options.integer("samples", 1, 1000).value_or(0));
  people.enrol(*scorer);
  check_support(people, scorer->size(), target);
  std::optional<std::size_t> threshold;
  if (stated) {
    threshold = stated_threshold(ThresholdGrid(scorer->kind()), *stated);
  }

  Report report{scorer->size(), people.size(), score_all_pairs(*scorer, people)};
  report.equal_error = find_equal_error(report.curves);
  report.target = target;
  report.gallery_size = gallery_size;
  if (target) {
    threshold = threshold_for(report.curves, *target);
    report.interval = interval_for(report.curves, *target);
  }
  if (!threshold) {
    report.is_strictest = true;
    threshold = strictest_supported(report.curves);
  }
  report.point = point_at(report.curves, measure_quantised(report, *scorer, people, *threshold));
  return report;
}

std::string percent(double rate) {
  const double value = 100 * rate;
  const int decimals =
      value <= 0 ? 0 : static_cast<int>(-std::floor(std::log10(value))) + (value < 1 ? 1 : 2);
  return fmt::format("{:.{}f}%", value, decimals);
}

}  // namespace fetool::calibration
