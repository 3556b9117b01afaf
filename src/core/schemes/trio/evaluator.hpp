#pragma once

#include <functional>

#include "core/schemes/trio/session.hpp"
#include "core/schemes/trio/tests.hpp"

namespace fetool::trio {

// What one server sends to A and B for one slice.
struct Slice {
  Words words;  // One for each comparison, for each kind of test in turn.
  // From C alone: the sign gates' corrections, and with two tests B's share of Beaver's triples,
  // which only B can open.
  Bytes corrections;
  Bytes triples;
};

// Calls `take` with a server's shares of these rows, in order and any number at a time.
using TakeRows = std::function<void(std::span<const std::uint32_t> words)>;
using ReadRows = std::function<void(std::size_t first, std::size_t count, const TakeRows& take)>;

Slicing slicing_of(const Encoding& encoding, std::span<const Test> tests, std::size_t probes,
                   std::size_t rows);

// A server's pass over its gallery. Threads may evaluate slices side by side.
class Evaluator {
 public:
  // `keys` are the search's, and `probe_bits` the server's shares of all the probes.
  Evaluator(const Encoding& encoding, std::vector<Test> tests, Keys keys,
            std::span<const std::uint32_t> probe_bits, std::size_t rows);
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  const Slicing& slicing() const { return slicing_; }
  // For Comparer::is_well_formed.
  const Words& checks() const { return checks_; }
  void evaluate(std::size_t slice, const ReadRows& read, Slice& out) const;

 private:
  void multiply(std::span<const std::uint32_t> rows, std::uint32_t* first,
                std::uint32_t* second) const;
  void add_masks(std::size_t slice, std::size_t kind, std::span<std::uint32_t> words) const;
  void deal(std::size_t slice, Slice& out) const;
  void hide(std::span<std::uint32_t> words, Use zeros, Use seal, std::size_t index) const;

  Encoding encoding_;
  std::vector<Test> tests_;
  Keys keys_;
  Slicing slicing_;
  Words checks_;
  std::vector<ProbeShare> probes_;
  // For each probe and rotation, into probes_.
  std::vector<const std::uint32_t*> value_windows_;
  std::vector<const std::uint32_t*> mask_windows_;
};

}  // namespace fetool::trio
