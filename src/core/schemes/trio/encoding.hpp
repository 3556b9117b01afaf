#pragma once

#include "core/biometrics/quantiser.hpp"
#include "core/biometrics/sample.hpp"
#include "core/schemes/trio/sharing.hpp"

namespace fetool::trio {

// No rounded embedding is longer, and the servers see to it that no probe is.
constexpr std::uint32_t longest_norm = 4095;
constexpr std::uint32_t most_squares = longest_norm * longest_norm;

// A server's shares of one probe, ready for inner products with rows.
struct ProbeShare {
  Words values;  // Of an iris code: +1, -1 or 0, with each end going on round the circle.
  Words mask;    // Likewise.
  std::uint32_t squares = 0;  // The sum of the squares of an embedding's shares.
};

// How samples become words. None of it depends on the threshold. docs/formats/trio.md has the order
// of the words.
class Encoding {
 public:
  explicit Encoding(const SampleKind& kind);

  const SampleKind& kind() const { return kind_; }
  // What a length of 1 becomes.
  double scale() const { return quantiser_.scale; }

  // Of one inner product. A row of an iris code has two such parts, its values and its mask.
  std::size_t length() const;
  std::size_t row_words() const { return (kind_.is_iris() ? 2 : 1) * length(); }
  std::size_t rotations() const { return kind_.is_iris() ? 2 * kind_.eye.shifts + 1 : 1; }
  // How far apart the windows of two neighbouring rotations start.
  std::size_t rotation_step() const { return kind_.eye.shape.rows * kind_.eye.shape.cell_bits; }
  // A probe is all bits, each in a word of its own.
  std::size_t probe_words() const;
  std::size_t check_words() const;

  // Each fills `out`. An embedding with no direction, or longer than the maximum, is bad input.
  void encode_row(const Sample& sample, std::span<std::uint32_t> out) const;
  void encode_probe(const Sample& sample, std::span<std::uint32_t> out) const;

  // From a server's shares of a probe's bits. The three servers' `checks` add up to zero, word by
  // word, just if the probe is well formed; any other sum depends on the probe alone.
  ProbeShare take_probe(std::size_t server, std::span<const std::uint32_t> bits,
                        std::span<std::uint32_t> checks) const;

 private:
  std::size_t runs() const;
  ProbeShare take_eye(const Weights& weights, std::span<const std::uint32_t> bits,
                      std::span<std::uint32_t> checks) const;
  ProbeShare take_embedding(const Weights& weights, std::span<const std::uint32_t> bits,
                            std::span<std::uint32_t> checks) const;

  SampleKind kind_;
  embedding::Quantiser quantiser_;
};

}  // namespace fetool::trio
