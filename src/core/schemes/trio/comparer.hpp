#pragma once

#include "core/schemes/trio/evaluator.hpp"

namespace fetool::trio {

// A bit for each comparison of a slice, lowest first. With two tests, those of each in turn.
using Bits = SecretBytes;

// What A or B does with the three servers' words. Threads may take slices side by side.
class Comparer {
 public:
  template <class Value>
  using Three = std::array<const Value*, server_count>;

  // `keys` are the search's.
  Comparer(Slicing slicing, Keys keys) : slicing_(std::move(slicing)), keys_(std::move(keys)) {}

  const Keys& keys() const { return keys_; }
  bool is_well_formed(const Three<Words>& checks) const;

  // What the words add up to, which is uniform whatever the scores.
  Words open(std::size_t slice, const Three<Slice>& parts) const;
  // Its share, under XOR, of whether each test passes.
  Bits compare(std::size_t slice, const Three<Slice>& parts) const;

  // With two tests, the two rounds of Beaver's AND. The first hides the results, and seals them to
  // A and B. From both of theirs, the second gives a share of whether both tests pass.
  Bits conceal(std::size_t slice, Bits results) const;
  Bits conjoin(std::size_t slice, const Bits& from_a, const Bits& from_b, ByteView triples) const;

 private:
  Words sum(const Three<Words>& words, Use seal, std::size_t index) const;
  random::Stream opening_seal(std::size_t holder, std::size_t slice) const;

  Slicing slicing_;
  Keys keys_;
};

}  // namespace fetool::trio
