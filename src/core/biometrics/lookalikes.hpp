#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <utility>
#include <vector>

// Under a wrong metric or threshold, every stranger matches everyone. These find that out from
// templates of any kind, which should be of different people.
namespace fetool::lookalikes {

// Fewer may well be twins, or one person under several ids.
constexpr std::uint64_t least_crowd = 5;

// Whether a probe matches too much of a gallery to be anyone in particular.
bool is_too_many(std::uint64_t hits, std::uint64_t gallery);

// Of the pairs of a batch, or of a sample of them.
struct PairCount {
  std::uint64_t people = 0;  // In the whole batch.
  std::size_t pairs = 0;
  std::size_t matching = 0;

  // Five people or more, of whose pairs over a third match.
  bool is_too_alike() const;
};

// Chooses which rows of a batch of any size to keep, each with the same chance, and which pairs of
// those to compare. Its draws are fixed, so that a batch always gets the same answer.
class Reservoir {
 public:
  explicit Reservoir(std::size_t capacity) : capacity_(capacity) {}

  // Where the next row is to be kept, if it is: at the end, or in place of an earlier one.
  std::optional<std::size_t> place_next();
  std::uint64_t rows() const { return rows_; }
  // Every pair of up to 128 rows. Of more, about 8,192, in which each row has its share.
  std::vector<std::pair<std::size_t, std::size_t>> pairs() const;

 private:
  std::size_t capacity_;
  std::uint64_t rows_ = 0;
  std::mt19937_64 draws_{capacity_};
};

// A sample of a batch's templates, in flat memory.
template <class Template>
class BatchSample {
 public:
  // With 1,024 kept, a share of matching pairs near a third is found to within about 0.02.
  explicit BatchSample(std::size_t capacity = 1024) : reservoir_(capacity) {}

  // For each row of the batch in turn. make() gives its template, and is called if that is kept.
  template <class Make>
  void offer(Make make) {
    if (const auto place = reservoir_.place_next(); place == kept_.size()) {
      kept_.push_back(make());
    } else if (place) {
      kept_[*place] = make();
    }
  }

  template <class Visit>
  void for_each_pair(Visit visit) const {
    for (const auto& [a, b] : reservoir_.pairs()) {
      visit(kept_[a], kept_[b]);
    }
  }

  // matches(a, b) says whether two templates match.
  template <class Matches>
  PairCount count(Matches matches) const {
    PairCount count{reservoir_.rows()};
    for_each_pair([&](const Template& a, const Template& b) {
      ++count.pairs;
      count.matching += static_cast<std::size_t>(matches(a, b));
    });
    return count;
  }

  const std::vector<Template>& kept() const { return kept_; }

 private:
  Reservoir reservoir_;
  std::vector<Template> kept_;
};

}  // namespace fetool::lookalikes
