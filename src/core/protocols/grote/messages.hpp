#pragma once

#include "core/protocol/identification/keyring.hpp"
#include "core/protocol/identification/messages.hpp"
#include "core/protocol/identification/search_plan.hpp"
#include "core/protocols/grote/roster.hpp"
#include "core/schemes/grote/repack.hpp"

// docs/formats/grote.md has the bytes.
namespace fetool::grote {

constexpr std::string_view provider_role = "provider";
constexpr std::string_view encrypted_and_padded = "anyone; it is encrypted and padded";

const Scheme& scheme_of(const Party& party);

// Templates in consecutive slots of one block. The server cannot move a template to another slot,
// so the provider chooses the slots, going round a block in turn, and the server chooses the block.
// Whatever order messages come in, and whichever are lost, that is at worst a waste of slots.
struct Run {
  static constexpr std::string_view sender = provider_role;

  std::uint32_t first = 0;
  std::uint32_t count = 0;
  std::vector<ckks::Sample> diagonals;

  void fields(Wire& wire);
};
using Enrolment = identification::Enrolment<Run>;

// It is sealed, or the provider could decrypt one that it came by.
struct Query {
  static constexpr std::string_view holder = "anyone; it is encrypted, and sealed to the server";
  static constexpr std::string_view enroller = provider_role;
  static std::size_t chunks(const Wire& /*wire*/) { return 1; }

  ckks::Ciphertext ciphertext;

  void fields(Wire& wire);
};
using Probe = identification::Probe<Query>;

// What the server vouches for, in its answer or in its plan.
struct Search {
  std::string key;
  std::string gate;
  std::int64_t probes = 0;
  std::string tuning;  // The server's, which gives shards the threshold.

  static std::string_view decider() { return provider_role; }
  void details(Wire& wire);
};
using SearchPlan = identification::SearchPlan<Search>;

// The queries stay sealed against the provider. They are sealed once, to a reader that is made up
// for the job, and whose seed is sealed to each shard.
struct Job {
  static constexpr MessageKind kind{
      "job", {server_role}, "anyone; it is encrypted, and sealed to the shards"};

  identification::JobHead<Search> head;
  std::vector<identification::ShardEntry> shards;
  Lazy<Query> queries;

  void fields(Wire& wire);
};

// The server's answer, or a shard's: for each probe, a ciphertext for each grid.
struct Indicators {
  static constexpr MessageKind kind{
      "indicators", {server_role, shard_role}, "anyone; only the provider can open it"};

  Search search;  // From a shard, this and the roster are read from the head.
  Roster roster;
  std::optional<std::int64_t> shard_number;
  identification::AnswerHead head;
  std::optional<Verified<SearchPlan>> plan;
  Lazy<ckks::Ciphertext> grids;
  Later<store::Stamp> stamp;

  std::optional<std::int64_t> shard() const { return shard_number; }
  void fields(Wire& wire);
};

// A re-keying: see schemes/grote/repack.hpp.
struct OldGallery {
  static constexpr MessageKind kind{"old-gallery", {server_role}, encrypted_and_padded};

  struct Block {
    std::vector<std::uint32_t> live;
    std::vector<ckks::Ciphertext> padded;
  };

  std::string key;
  std::int64_t revision = 0;
  std::string pads;  // A random name, from which the server derives them.
  Lazy<Block> blocks;

  void fields(Wire& wire);
};

struct NewGallery {
  static constexpr MessageKind kind{"new-gallery", {provider_role}, encrypted_and_padded};

  identification::Announcement key;
  std::int64_t revision = 0;
  std::string pads;
  ckks::SwitchingKeys search_keys;
  Lazy<NewBlock> blocks;

  void fields(Wire& wire);
};

}  // namespace fetool::grote
