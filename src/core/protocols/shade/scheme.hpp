#pragma once

#include "core/format/header.hpp"
#include "core/protocol/results.hpp"
#include "core/protocol/sample_settings.hpp"
#include "core/schemes/shade/code_table.hpp"
#include "core/schemes/shade/sums.hpp"
#include "core/schemes/shade/vector_table.hpp"

namespace fetool::shade {

// Of the server's response, for one sample.
constexpr std::uint64_t most_offer_bytes = 64'000'000;
constexpr double least_scale = 1e-12;
constexpr double most_scale = 1e12;

// A setup's samples as tables and choices. A binary code is an iris code of one row, with no
// rotation and no masked bit.
class Scheme {
 public:
  // Bad input if the parameters are impossible.
  explicit Scheme(const Setup& setup);

  const Table& table() const;
  // The server's share of a fresh table. The token's is table().token_share(token_seed).
  Share enrol(const Sample& sample, const Seed& token_seed) const;
  Choices choose(const Sample& live) const;
  // The best score among a person's samples, and whether it matches under the settings `now`.
  Verdict judge(std::span<const Counters> sums, const SampleKind& now) const;

  SampleKind kind;  // As at setup.

 private:
  std::optional<CodeTable> codes_;
  std::optional<VectorTable> vectors_;
};

// For cosine and Euclidean distance. With no `scale` among the parameters, it has the default.
embedding::Quantiser quantiser_of(const Json& params);

}  // namespace fetool::shade
