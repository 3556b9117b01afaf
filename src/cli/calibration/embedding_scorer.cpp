#include <algorithm>
#include <cmath>
#include <numeric>

#include "cli/calibration/template_kind.hpp"
#include "cli/input/binary_code.hpp"
#include "cli/input/metric.hpp"
#include "cli/input/vector_files.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/biometrics/sample.hpp"
#include "core/kernels/kernels.hpp"

namespace fetool::calibration {
namespace {

using embedding::Metric;
using kernels::lane_group;

// Doubles hold quantised vectors and their inner products exactly, so one scorer serves both.
struct Vectors {
  void add(std::span<const double> values) {
    rows.emplace_back(values.begin(), values.end());
    squares.push_back(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
  }
  void add(const embedding::QuantisedVector& rounded) {
    rows.emplace_back(rounded.integers.begin(), rounded.integers.end());
    squares.push_back(static_cast<double>(rounded.squares));
  }

  std::vector<SecretBuffer<double>> rows;
  SecretBuffer<double> squares;
};

class EmbeddingScorer final : public Scorer {
 public:
  EmbeddingScorer(Metric metric, Options options) : metric_(metric), options_(std::move(options)) {}

  void add(std::span<const double> values) {
    references_.add(values);
    largest_norm_ = std::max(largest_norm_, std::sqrt(references_.squares.back()));
  }

  std::size_t size() const override { return references_.rows.size(); }

  ScoreKind kind() const override {
    std::string setup = fmt::format("--length {}", length());
    if (metric_ == Metric::euclidean) {
      setup += fmt::format(" --metric euclidean --max-norm {}", max_norm_);
    }
    if (metric_ == Metric::hamming) {
      return {"share of differing bits",  MatchRule::at_most, 0, 1, true,
              setup + " --metric hamming"};
    }
    if (options_.has("scale")) {
      setup += fmt::format(" --scale {}", unit_);
    }
    if (metric_ == Metric::cosine) {
      return {"cosine similarity", MatchRule::at_least, -1, 1, true, setup};
    }
    return {"Euclidean distance", MatchRule::at_most, 0, 2 * largest_norm_, true, setup};
  }

  void score(Indices probes, Indices references, std::span<double> scores) const override {
    SecretBuffer<double> panel(length() * lane_group, 0.0);
    std::array<double, 4 * lane_group> products{};
    for (std::size_t first = 0; first < references.size(); first += lane_group) {
      const Indices group =
          references.subspan(first, std::min(lane_group, references.size() - first));
      for (std::size_t lane = 0; lane < group.size(); ++lane) {
        for (std::size_t item = 0; item < length(); ++item) {
          panel[item * lane_group + lane] = references_.rows[group[lane]][item];
        }
      }
      for (std::size_t probe = 0; probe < probes.size(); ++probe) {
        if (probe % 4 == 0) {
          multiply(products, probes.subspan(probe), panel);
        }
        for (std::size_t lane = 0; lane < group.size(); ++lane) {
          scores[probe * references.size() + first + lane] =
              score_of(products[probe % 4 * lane_group + lane], probes[probe], group[lane]);
        }
      }
    }
  }

  bool average(Indices samples) override {
    if (metric_ == Metric::hamming) {
      return false;
    }
    embedding::Mean mean(metric_);
    for (const std::uint32_t sample : samples) {
      mean.add(references_.rows[sample]);
    }
    Vectors one;
    one.add(metric_ == Metric::cosine ? embedding::normalised(mean.value()) : mean.value());
    references_.rows[samples[0]] = one.rows[0];
    references_.squares[samples[0]] = one.squares[0];
    return true;
  }

  std::optional<embedding::Quantiser> quantiser(double threshold) const override {
    if (metric_ == Metric::hamming) {
      return std::nullopt;
    }
    double max_norm = 1;
    if (metric_ == Metric::euclidean) {
      // Setup's default, but with room for these very templates.
      const double roomy = *parse_real(fmt::format("{:.2g}", 1.1 * largest_norm_));
      max_norm = options_.real("max-norm", 1e-6, 1e9)
                     .value_or(std::max(embedding::default_max_norm(threshold), roomy));
    }
    return embedding::choose_quantiser({metric_, threshold}, length(), max_norm,
                                       options_.real("scale", 1e-12, 1e7 / max_norm));
  }

  std::unique_ptr<Scorer> quantised(const embedding::Quantiser& quantiser) const override {
    auto rounded = std::make_unique<EmbeddingScorer>(metric_, options_);
    rounded->unit_ = quantiser.scale;
    rounded->max_norm_ = quantiser.max_norm;
    rounded->largest_norm_ = largest_norm_;
    rounded->probes_.emplace();
    for (const SecretBuffer<double>& vector : references_.rows) {
      rounded->references_.add(quantiser.quantise(vector, embedding::Side::enrolled));
      rounded->probes_->add(quantiser.quantise(vector, embedding::Side::probe));
    }
    return rounded;
  }

 private:
  std::size_t length() const { return references_.rows.front().size(); }
  const Vectors& as_probes() const { return probes_ ? *probes_ : references_; }

  // The first four probes, with the last repeated if there are fewer.
  void multiply(std::span<double> products, Indices probes, std::span<const double> panel) const {
    std::array<const double*, 4> rows{};
    for (std::size_t row = 0; row < rows.size(); ++row) {
      rows[row] = as_probes().rows[probes[std::min(row, probes.size() - 1)]].data();
    }
    kernels::active().panel_products(products.data(), rows.data(), panel.data(), length());
  }

  double score_of(double product, std::size_t a, std::size_t b) const {
    if (metric_ == Metric::hamming) {
      return (references_.squares[b] - product) / (2 * references_.squares[b]);
    }
    return metric_ == Metric::cosine
               ? product / (unit_ * unit_)
               : std::sqrt(
                     std::max(0.0, as_probes().squares[a] + references_.squares[b] - 2 * product)) /
                     unit_;
  }

  Metric metric_;
  Options options_;
  double max_norm_ = 1;
  double unit_ = 1;
  double largest_norm_ = 1e-9;  // Before rounding, so that both forms try the same thresholds.
  Vectors references_;
  std::optional<Vectors> probes_;  // The same templates, where probes are rounded another way.
};

std::unique_ptr<Scorer> load_embeddings(TemplateFiles& files, const Options& options) {
  const Metric metric = input::chosen_metric(options);
  if (metric != Metric::euclidean && options.has("max-norm")) {
    throw usage_error("--max-norm is for --metric euclidean");
  }
  const double max_norm = options.real("max-norm", 1e-6, 1e9).value_or(1e9);
  if (metric == Metric::hamming && options.has("scale")) {
    throw usage_error("--scale does not apply to --metric hamming, which is exact");
  }
  std::optional<std::size_t> length = options.integer("length", 1, INT32_MAX);
  input::VectorFiles vectors(options, metric == Metric::hamming ? std::nullopt : length);
  auto scorer = std::make_unique<EmbeddingScorer>(metric, options);
  files.for_each([&](Source& source) {
    vectors.read(source, [&](input::VectorReader& reader) {
      const std::span<const double> values = reader.reals();
      at_place(reader.place(), [&] {
        if (metric == Metric::hamming) {
          const SecretBuffer<double> signs = input::unpack_code(values, length);
          length = signs.size();
          scorer->add(signs);
        } else if (metric == Metric::cosine) {
          scorer->add(embedding::normalised(values));
        } else {
          embedding::check_max_norm(values, max_norm);
          scorer->add(values);
        }
      });
      files.labels().add(reader);
    });
  });
  return scorer;
}

}  // namespace

TemplateKind embedding_kind() {
  return {
      "embeddings",
      {{"metric", "cosine|euclidean|hamming",
        "embeddings: how they are compared (default: cosine)"},
       {"length", "N", "embeddings: how many values each has, if the file leaves a doubt"},
       {"max-norm", "X", "embeddings: the longest vector under the Euclidean metric"},
       {"scale", "X", "embeddings: what to multiply by before rounding (default: as monchi does)"}},
      [](const Options& /*options*/, ByteView /*start*/) { return true; },
      load_embeddings};
}

}  // namespace fetool::calibration
