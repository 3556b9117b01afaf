#pragma once

#include <functional>

#include "core/biometrics/embedding.hpp"
#include "core/biometrics/eye_batch.hpp"

// Templates in the clear, and what a device can do with several of one person.
namespace fetool {

// An embedding, or an iris code.
struct Sample {
  SecretBuffer<double> values;
  iris::Template eye;
  std::string encoder;  // What made it; empty if its file did not say.
  std::string place;    // For errors.
};

// What a setup says of its samples.
struct SampleKind {
  bool is_iris() const { return length == 0; }
  // Otherwise each of a person's samples is a template of its own.
  bool is_averaged() const { return !is_iris() && !rule.is_hamming(); }

  // Of embeddings.
  embedding::Rule rule;
  std::size_t length = 0;
  double max_norm = 1;
  // Of iris codes.
  iris::Layout layout{};
  iris::Rule eye{};
};

// The rows of a batch, by person. People are in the order of their first rows.
class RowsByPerson {
 public:
  explicit RowsByPerson(std::span<const std::string> ids);

  std::size_t people() const { return first_.size(); }
  std::size_t first_of(std::size_t person) const { return first_[person]; }
  std::vector<std::size_t> rows_of(std::size_t person) const;

 private:
  std::vector<std::size_t> first_;
  std::vector<std::size_t> next_;  // The same person's next row, or 0.
};

namespace embedding {

// Two embeddings that fail this rule are plainly of different people. For a cosine it is half the
// threshold, which is half way to where strangers score.
Rule same_person_rule(const Rule& rule);

// The mean of a person's embeddings; for cosine, of their directions. For binary codes, what most
// of them have in each bit, or on a tie the first.
class Mean {
 public:
  explicit Mean(Metric metric) : metric_(metric) {}

  void add(std::span<const double> values);
  SecretBuffer<double> value() const;

 private:
  Metric metric_;
  SecretBuffer<double> sum_;
  std::size_t count_ = 0;
};

}  // namespace embedding

namespace iris {

// Two codes that fail this rule are plainly of different eyes.
Rule same_eye_rule(Rule rule);

}  // namespace iris

// Several captures of one person as one probe. Bad input if one is plainly of someone else than
// the first.
Sample combine(const SampleKind& kind, std::span<const Sample> captures);

// The first two templates that match each other and have different ids, if any do. `next` gives
// each in turn, and they are all held in memory.
std::optional<std::pair<std::size_t, std::size_t>> find_double(
    const SampleKind& kind, std::span<const std::string> ids,
    const std::function<const Sample&()>& next);

}  // namespace fetool
