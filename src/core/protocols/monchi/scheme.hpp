#pragma once

#include <functional>

#include "core/base/lazy.hpp"
#include "core/base/parallel.hpp"
#include "core/format/header.hpp"
#include "core/protocols/monchi/settings.hpp"
#include "core/schemes/bgv/decrypt.hpp"
#include "core/schemes/fss/sign_gate.hpp"

// The steps of a search on typed values, without key files, stores or messages.
// A search of P probes and T templates makes P * T comparisons, numbered probe * T + template.
namespace fetool::monchi {

// What every party computes from the settings.
struct Scheme {
  explicit Scheme(const Settings& chosen);
  explicit Scheme(const Setup& setup) : Scheme(settings_from_json(setup.params)) {}
  Scheme(const Scheme&) = delete;  // Bundles point to the context.
  Scheme& operator=(const Scheme&) = delete;

  const bgv::Layout& layout() const { return context.layout(); }
  // How many bundles to work on at once: enough to keep threads busy, in bounded memory.
  std::size_t bundles_at_once() const;
  // A large gallery comes from the disk, so sharing a pass over it is worth more memory.
  std::size_t probes_in_a_pass() const;
  // Of the corrections of this many one-time keys.
  std::size_t correction_bytes(std::size_t keys) const {
    return divide_up(keys, fss::batch_size) * gate.correction_bytes();
  }

  Settings settings;
  bgv::Context context;
  fss::SignGate gate;
};

// A number for each comparison.
using Shares = SecretBuffer<std::uint32_t>;

// The scores of some probes against some blocks, block by block. A search is a run of tiles that
// takes a group of probes through the whole gallery, then the next group.
struct Tile {
  std::size_t probes = 0;
  std::vector<bgv::EncryptedScores> scores;
};

// The blocks that a search reads.
struct SearchedBlocks {
  std::vector<bgv::Slots> slots;
  // Makes `count` blocks from `first` readable, numbered from 0, for as long as the result lives.
  std::function<bgv::SlabSource(std::size_t first, std::size_t count)> open;
};

// The server's step, for one group of probes: one pass over the gallery.
Pieces<Tile> evaluate(const Scheme& scheme, std::span<const bgv::Bundle> probes,
                      const SearchedBlocks& blocks);

// A holder's first step: from tiles to its share of each score less the threshold.
class ScoreSharer {
 public:
  ScoreSharer(const Scheme& scheme, const bgv::KeyShare& key, std::size_t probes,
              std::size_t templates);

  // A tile that does not come next in such a search is bad input.
  void absorb(const Tile& tile);
  bool is_complete() const { return first_probe_ * templates_ == shares_.size(); }
  // `offset` is the encoding's, at the threshold of this search.
  Shares take(std::int64_t offset);

 private:
  const Scheme& scheme_;
  unsigned holder_;
  PerWorker<bgv::Decryptor> decryptors_;
  std::size_t templates_;
  Shares shares_;
  std::size_t first_probe_ = 0;
  std::size_t first_template_ = 0;
  std::size_t group_ = 0;
};

// The dealer's step: the corrections of `count` one-time keys.
void deal_keys(const Scheme& scheme, const std::array<Seed, 2>& seeds, std::size_t count,
               Bytes& corrections);

// A holder's view of keys that were dealt together, from the one numbered `first`.
struct KeyRun {
  Seed seed;
  std::uint64_t first;
  ByteView corrections;  // Of the whole deal.
};

// A holder's second step: from both holders' masked shares to its share of each decision.
void compare(const Scheme& scheme, unsigned holder, const KeyRun& keys,
             std::span<const std::uint32_t> first_masked,
             std::span<const std::uint32_t> second_masked, std::span<std::uint32_t> answers);

// The gate's step: for each probe, the templates that it matches.
using Hits = std::vector<std::vector<std::size_t>>;
Hits decide(std::size_t probes, const Shares& first_answers, const Shares& second_answers);

}  // namespace fetool::monchi
