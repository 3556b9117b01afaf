#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/options.hpp"
#include "core/base/source.hpp"
#include "core/biometrics/quantiser.hpp"
#include "core/input/ids.hpp"

// What calibration needs from a kind of template. To add a kind, write a file that defines its
// TemplateKind, declare that below, and list it in calibrate.cpp.
namespace fetool::calibration {

// When a score is a match: score >= threshold, score <= threshold, or score < threshold.
enum class MatchRule { at_least, at_most, below };

struct ScoreKind {
  std::string name;  // "cosine similarity"
  MatchRule rule;
  double least;  // Thresholds are tried from least to most.
  double most;
  bool symmetric = true;  // If not, each pair is scored both ways round.
  // The options, besides --threshold, with which setup scores in this way.
  std::string setup_options;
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

  // How the encrypted matcher rounds these templates when it is set up at `threshold`, if it does.
  virtual std::optional<embedding::Quantiser> quantiser(double /*threshold*/) const { return {}; }
  // The same templates, so rounded. Its kind must have the same range of thresholds.
  virtual std::unique_ptr<Scorer> quantised(const embedding::Quantiser& /*quantiser*/) const {
    return nullptr;
  }
};

// The user's files of templates, and the labels that they carry.
class TemplateFiles {
 public:
  TemplateFiles(std::vector<std::string> paths, const Options& options);

  Source& first() { return first_; }
  // Opens each file in turn. Call it once.
  void for_each(const std::function<void(Source&)>& read);

  // A reader adds each template to these.
  input::TemplateIds& labels() { return labels_; }

 private:
  std::vector<std::string> paths_;
  Source first_;
  input::TemplateIds labels_;
};

struct TemplateKind {
  std::string_view name;
  OptionSpecs options;
  // Whether the options, or the start of the first file, mean this kind.
  bool (*claims)(const Options& options, ByteView start);
  std::unique_ptr<Scorer> (*load)(TemplateFiles& files, const Options& options);
};

TemplateKind embedding_kind();
TemplateKind face_kind();
TemplateKind iris_kind();

}  // namespace fetool::calibration
