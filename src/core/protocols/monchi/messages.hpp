#pragma once

#include "core/protocol/identification/keyring.hpp"
#include "core/protocol/identification/messages.hpp"
#include "core/protocol/identification/search_plan.hpp"
#include "core/protocols/monchi/scheme.hpp"
#include "core/store/one_time_keys.hpp"
#include "core/store/restores.hpp"

// The messages of a search, and of the dealing that it needs. docs/formats/monchi.md has the bytes.
namespace fetool::monchi {

constexpr std::array<std::string_view, 2> holder_roles{"holder-0", "holder-1"};
constexpr std::string_view encrypted = "anyone; only both holders together can decrypt it";
constexpr std::string_view for_holders = "anyone; each holder can open only its own part";
constexpr std::string_view for_gate = "anyone; only the gate can open it";

// A holder keeps four bytes for each, several times over.
constexpr std::int64_t most_comparisons = std::int64_t{1} << 27;
// Keys are numbered below this, which JSON tools can still count to.
constexpr std::int64_t most_key_number = std::int64_t{1} << 52;
constexpr std::int64_t most_keys_dealt = 10'000'000'000;
// What a hint tells the dealer to deal for.
constexpr std::int64_t usual_searches = 100;

const Scheme& scheme_of(const Party& party);

// A probe, or a block of templates. It travels, and is stored, as a chunk for each slab.
struct Ciphertexts {
  static constexpr std::string_view sender = "enroller";
  static constexpr std::string_view enroller = sender;
  static constexpr std::string_view holder = encrypted;
  static std::size_t chunks(const Wire& wire);

  std::optional<bgv::Bundle> bundle;

  bgv::Bundle take() { return *std::exchange(bundle, std::nullopt); }
  void fields(Wire& wire);
};
void ciphertexts_field(Wire& wire, Lazy<Ciphertexts>& pieces);

using Enrolment = identification::Enrolment<Ciphertexts>;
using Probe = identification::Probe<Ciphertexts>;

// In the header of the server's message, and of all that follow from it.
struct Search {
  std::string name;
  std::string gate;  // Or the enroller that searches.
  std::int64_t probes = 0;
  std::int64_t templates = 0;
  std::int64_t first_key = 0;
  std::optional<std::int64_t> shard;  // Where this is one shard's part of a search.
  std::string tuning;                 // The server's, which gives the holders the threshold.

  std::string_view decider() const { return gate; }
  std::size_t comparisons() const { return probes * templates; }
  store::KeyRange keys() const { return {first_key, first_key + probes * templates}; }
  bool operator==(const Search&) const = default;

  void details(Wire& wire);
};

using SearchPlan = identification::SearchPlan<Search>;
// One shard's part of a search. The shards take its keys in turn.
Search part_of(const SearchPlan& plan, std::size_t shard);

struct Job {
  static constexpr MessageKind kind{"job", {server_role}, encrypted};

  identification::JobHead<Search> head;
  Lazy<Ciphertexts> queries;

  void fields(Wire& wire);
};

// Who was searched. It travels to the gate by way of holder 0.
struct Roster {
  static constexpr MessageKind kind{"roster", {server_role}, for_gate};

  Search search;
  std::shared_ptr<std::vector<std::string>> ids = std::make_shared<std::vector<std::string>>();
  Later<store::Stamp> stamp;

  void fields(Wire& wire);
};

// A Roster, or from a shard the head of its answer.
struct Searched {
  Envelope roster;
  identification::AnswerHead head;

  void fields(Wire& wire, const Search& search);
};

struct Scores {
  static constexpr MessageKind kind{"scores", {server_role, shard_role}, encrypted};

  Search search;
  std::string key;
  Searched searched;
  Broadcast<Tile> tiles;
  std::optional<Search> whole;  // From a shard: the search of which this is a part.

  void fields(Wire& wire);
};

// A holder's shares of the scores, under its shares of their masks.
struct Masked {
  Digest scores{};  // Of the server's message.
  Digest deals{};   // Equal at two holders only if they use the two halves of the same keys.
  Shares values;

  void fields(Chunk& chunk, const Scheme& scheme, const Search& search);
};

struct MaskedShare {
  static constexpr MessageKind kind{
      "masked-share", {holder_roles[0], holder_roles[1]}, "anyone; its numbers are uniform"};

  Search search;
  Later<std::shared_ptr<Masked>> masked;
  Searched searched;

  static constexpr std::string_view shares_of = "searches";
  bool goes_with(const MaskedShare& other) const { return search == other.search; }
  void fields(Wire& wire);
};

// A holder's share of each decision.
struct Decisions {
  Digest compared{};  // Of the two masked shares.
  Shares bits;

  void fields(Chunk& chunk, const Search& search);
};

struct DecisionShare {
  static constexpr MessageKind kind{"decision-share", {holder_roles[0], holder_roles[1]}, for_gate};

  Search search;
  Decisions decisions;
  Searched searched;

  static constexpr std::string_view shares_of = "searches";
  bool goes_with(const DecisionShare& other) const { return search == other.search; }
  std::optional<std::int64_t> shard() const { return search.shard; }
  void fields(Wire& wire);
};

// A detail that is left out if there are none.
void epochs_detail(Wire& wire, store::Epochs& epochs);

// One-time keys, in pieces. A piece has its own seeds, and is what a holder stores, reads and
// deletes at once.
struct Pool {
  static constexpr MessageKind kind{"pool", {"dealer"}, for_holders};
  static constexpr std::int64_t keys_per_piece = 16384;
  static Seed piece_seed(const Seed& seed, std::uint64_t piece);

  store::PoolDeal deal;
  std::int64_t first_key = 0;
  std::int64_t count = 0;
  std::optional<std::int64_t> searches;  // That it was dealt for.
  std::array<Seed, 2> seeds;             // A holder reads only its own.
  Lazy<ByteView> corrections;
  store::Epochs epochs;  // Of the holders that have been restored.

  store::KeyRange keys() const { return {first_key, first_key + count}; }
  void fields(Wire& wire);
};

// A message from each holder, holder 0's first. One alone, or one twice, is bad input.
template <class Share>
All<Share> from_each_holder(const All<Share>& shares) {
  constexpr const char* hint = "this step takes one message from each holder";
  All<Share> pair;
  for (const std::string_view holder : holder_roles) {
    for (const Verified<Share>& share : shares) {
      if (share.sender().role != holder) {
        continue;
      }
      if (!pair.empty() && pair.back().sender().role == holder) {
        throw bad_input("{}: is from {}, and so is {}", share.name(), holder, pair.back().name())
            .with_hint(hint);
      }
      pair.push_back(share);
    }
  }
  if (pair.size() < 2) {
    throw bad_input("{}: is of no use without the share of {}", pair[0].name(),
                    holder_roles[pair[0].sender().role == holder_roles[0] ? 1 : 0])
        .with_hint(hint);
  }
  if (!pair[0]->goes_with(*pair[1])) {
    throw bad_input("{} and {} are shares of different {}", pair[0].name(), pair[1].name(),
                    Share::shares_of);
  }
  return pair;
}

}  // namespace fetool::monchi
