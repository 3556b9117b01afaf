#pragma once

#include "core/protocol/freshness.hpp"
#include "core/protocol/identification/shard.hpp"

// A search over shards. The server signs a plan, which lists them. It travels to each shard at the
// head of a job, and on at the head of each answer, so the party that decides knows what is due.
namespace fetool::identification {

// The part of a plan that is the same in every protocol.
struct ShardList {
  std::vector<ShardEntry> shards;
  SecretBytes roster_keys;  // One for each shard. Only the party that decides can read them.
  Later<store::Stamp> stamp;

  void fields(Wire& wire, std::string_view decider);
};

// A `Search` is the protocol's account of one search. It has details(Wire&), and names its
// decider().
template <class Search>
struct SearchPlan {
  static constexpr MessageKind kind{
      "search-plan", {server_role}, "anyone; only the party that decides can open its keys"};

  Search search;
  ShardList list;

  void fields(Wire& wire) {
    search.details(wire);
    list.fields(wire, search.decider());
  }
};

// The head of a job, whose header repeats the plan's for those who inspect it.
template <class Search>
struct JobHead {
  Search search;
  std::int64_t shards = 0;
  Envelope plan;

  JobHead() = default;
  JobHead(Party& server, const Search& whole, ShardList list)
      : search(whole),
        shards(std::ssize(list.shards)),
        plan(server, SearchPlan<Search>{whole, std::move(list)}) {}

  void fields(Wire& wire) {
    search.details(wire);
    wire.detail("shards", shards, 1, most_shards);
    wire.enclosed(plan);
  }
};

// The head of a shard's answer, wherever it is passed on to.
struct AnswerHead {
  Envelope plan;
  SecretBytes hidden_roster;

  AnswerHead() = default;
  AnswerHead(const Shard& shard, Envelope job_plan);

  void fields(Wire& wire);

  // The plan, which must list the shard of this number with this roster.
  template <class Search>
  Verified<SearchPlan<Search>> open(Party& reader, std::size_t shard) const {
    auto opened = plan.open<SearchPlan<Search>>(reader);
    require_in(opened->list, shard);
    return opened;
  }
  // For the party that decides, with the list that open() gave.
  SecretBytes roster(const ShardList& list, std::size_t shard) const;

 private:
  void require_in(const ShardList& list, std::size_t shard) const;
};

// The detail of a shard's answer that names its key. The answer must then vouch for that key.
void signer_detail(Wire& wire);

// Sees that every shard of one plan answers once. Each fault is bad input.
class Attendance {
 public:
  // `plan` is the digest of the plan in the answer `name`.
  void add(const Digest& plan, const ShardList& list, std::size_t shard, const std::string& name);
  void require_all() const;

 private:
  Digest plan_{};
  std::string first_;
  std::vector<std::optional<std::string>> answers_;
};

// Whether these answers come from shards. A mix is bad input.
template <class Answer>
bool is_from_shards(const All<Answer>& answers) {
  for (const Verified<Answer>& answer : answers) {
    if (answer->shard().has_value() != answers.front()->shard().has_value()) {
      throw bad_input("{} and {} answer different searches", answers.front().name(), answer.name());
    }
  }
  return answers.front()->shard().has_value();
}

}  // namespace fetool::identification
