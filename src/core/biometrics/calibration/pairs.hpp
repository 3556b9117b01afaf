#pragma once

#include <string>
#include <vector>

#include "core/biometrics/calibration/error_curve.hpp"
#include "core/biometrics/calibration/threshold_grid.hpp"

namespace fetool::calibration {

// Who each template belongs to.
class People {
 public:
  // With `enrolled` above 0 there is a gallery, which has that many of each person's templates: the
  // first ones. The others are probes, and each makes a pair with each person of the gallery.
  explicit People(const std::vector<std::string>& labels, std::size_t enrolled = 0);

  // Averages each person's samples in the gallery, if the scorer does that.
  void enrol(Scorer& scorer);
  bool has_gallery() const { return !gallery_.empty(); }
  // The gallery's templates of the person of this one.
  Indices samples_beside(std::size_t index) const { return gallery_[of(index)]; }
  // As groups(), but with one template for each person of the gallery.
  std::vector<std::vector<std::uint32_t>> gallery_groups() const;

  std::size_t size() const { return size_; }
  std::uint32_t of(std::size_t index) const { return person_[index]; }
  // The probes of each group of people. Groups do not depend on the order of the templates.
  const std::vector<std::vector<std::uint32_t>>& groups() const { return groups_; }
  // Unordered pairs.
  std::uint64_t genuine_pairs() const { return genuine_pairs_; }
  std::uint64_t impostor_pairs() const;

 private:
  std::size_t size_ = 0;
  std::uint64_t genuine_pairs_ = 0;
  std::vector<std::vector<std::uint32_t>> gallery_;  // By person.
  std::vector<std::uint32_t> person_;
  std::vector<std::vector<std::uint32_t>> groups_;
};

struct Curves {
  ScoreKind kind;
  ThresholdGrid grid;
  ErrorCurve false_matches;
  ErrorCurve false_non_matches;
  std::uint64_t unscored_pairs;
};

// Scores every pair of templates once. Only counts are kept, so memory does not grow with pairs.
Curves score_all_pairs(const Scorer& scorer, const People& people);

}  // namespace fetool::calibration
