#include <deque>
#include <mutex>

#include "cli/calibration/template_kind.hpp"
#include "cli/input/image/image_reader.hpp"
#include "core/biometrics/ltp/features.hpp"

namespace fetool::calibration {
namespace {

// A reference is large and slow to make, so each is made once, scored against every face, and
// dropped. The scores are exactly those that the encrypted matcher gives.
class FaceScorer final : public Scorer {
 public:
  void add(ltp::Probe face) {
    faces_.push_back(std::move(face));
    columns_.emplace_back();
  }

  std::size_t size() const override { return faces_.size(); }

  ScoreKind kind() const override {
    return {"LTP score", MatchRule::at_least, 1, ltp::probe_size, false, "", true};
  }

  void score(Indices probes, Indices references, std::span<double> scores) const override {
    for (std::size_t reference = 0; reference < references.size(); ++reference) {
      const SecretBuffer<std::uint32_t>& column = scores_against(references[reference]);
      for (std::size_t probe = 0; probe < probes.size(); ++probe) {
        scores[probe * references.size() + reference] =
            static_cast<double>(column[probes[probe]]) / ltp::unit;
      }
    }
  }

 private:
  struct Column {
    std::once_flag made;
    SecretBuffer<std::uint32_t> scores;
  };

  const SecretBuffer<std::uint32_t>& scores_against(std::size_t index) const {
    Column& column = columns_[index];
    std::call_once(column.made, [&] {
      const ltp::Reference reference = ltp::reference_of({&faces_[index], 1});
      column.scores.resize(faces_.size());
      for (std::size_t face = 0; face < faces_.size(); ++face) {
        column.scores[face] = static_cast<std::uint32_t>(ltp::score(reference, faces_[face]));
      }
    });
    return column.scores;
  }

  std::vector<ltp::Probe> faces_;
  mutable std::deque<Column> columns_;
};

bool claims_face_images(const Options& /*options*/, ByteView start) {
  return input::looks_like_image(start);
}

std::unique_ptr<Scorer> load_face_images(TemplateFiles& files, const Options& /*options*/) {
  auto scorer = std::make_unique<FaceScorer>();
  files.for_each([&](Source& source) {
    for (const GreyImage& image : input::read_images(source, ltp::side)) {
      scorer->add(ltp::probe_of(image));
      files.labels().add(source.name());
    }
  });
  return scorer;
}

}  // namespace

TemplateKind face_kind() {
  return {"face images", {}, claims_face_images, load_face_images};
}

}  // namespace fetool::calibration
