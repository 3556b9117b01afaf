#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/biometrics/quantiser.hpp"

// What calibration needs from a kind of template.
namespace fetool::calibration {

// When a score is a match: score >= threshold, score <= threshold, or score < threshold.
enum class MatchRule { at_least, at_most, below };

struct ScoreKind {
  std::string name;  // "cosine similarity"
  MatchRule rule;
  double least;  // Thresholds are tried from least to most.
  double most;
  bool symmetric = true;  // If not, each pair is scored both ways round.
  // The caller's words for a setup that scores in this way. Nothing here reads them.
  std::string setup_options;
  // Against several samples of a person, the mean score counts, and not the best.
  bool takes_mean = false;
};

using Indices = std::span<const std::uint32_t>;

// Holds templates, and scores them against each other in the clear.
class Scorer {
 public:
  virtual ~Scorer() = default;

  virtual std::size_t size() const = 0;
  virtual ScoreKind kind() const = 0;
  // scores[p * references.size() + r], which is NaN for a pair that can never match. It is called
  // from several threads at once, with at most 256 of each.
  virtual void score(Indices probes, Indices references, std::span<double> scores) const = 0;

  // Puts in place of the first of these templates the one that an enrolment makes of them all.
  // False if it keeps each.
  virtual bool average(Indices /*samples*/) { return false; }

  // How the encrypted matcher rounds these templates when it is set up at `threshold`, if it does.
  virtual std::optional<embedding::Quantiser> quantiser(double /*threshold*/) const { return {}; }
  // The same templates, so rounded. Its kind must have the same range of thresholds.
  virtual std::unique_ptr<Scorer> quantised(const embedding::Quantiser& /*quantiser*/) const {
    return nullptr;
  }
};

}  // namespace fetool::calibration
