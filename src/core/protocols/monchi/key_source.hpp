#pragma once

#include "core/protocols/monchi/messages.hpp"

namespace fetool::monchi {

// Where a holder gets the one-time keys of its two rounds.
class KeySource {
 public:
  virtual ~KeySource() = default;

  // `shares` gives the holder's share of each score.
  virtual Masked mask(const Verified<Scores>& scores, const std::function<Shares()>& shares) = 0;
  // `pair` is both holders' messages, holder 0's first.
  virtual Decisions compare(const All<MaskedShare>& pair) = 0;
};

// With the parties apart, the pool in the holder's store, in which each key serves one input.
// Together, keys that are dealt for each search as it goes, and never stored.
std::unique_ptr<KeySource> key_source(Party& holder, unsigned number);

// The refusal of a search that lacks keys. A refill should number them from `first_missing`.
Error out_of_keys(const Search& search, std::int64_t first_missing, const std::string& text);

}  // namespace fetool::monchi
