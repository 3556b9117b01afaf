#include "core/protocol/identification/search_plan.hpp"

#include "core/base/text.hpp"

namespace fetool::identification {

void ShardList::fields(Wire& wire, std::string_view decider) {
  std::int64_t count = std::ssize(shards);
  wire.detail("shards", count, 1, most_shards);
  wire.chunk([&](Chunk& chunk) {
    const auto write = [&](ByteWriter& out) {
      for (const ShardEntry& shard : shards) {
        shard.write(out);
      }
    };
    chunk.either(write, [&](ByteReader& in) { shards = read_shard_entries(in); });
  });
  wire.sealed_for_one(decider, [&](Chunk& chunk) { chunk.rest(roster_keys); });
  stamp_field(wire, stamp);
}

AnswerHead::AnswerHead(const Shard& shard, Envelope job_plan)
    : plan(std::move(job_plan)), hidden_roster(ByteWriter().raw(shard.hidden_roster()).take()) {}

void AnswerHead::fields(Wire& wire) {
  wire.chunk([&](Chunk& chunk) {
    sized_message(chunk, plan);
    chunk.rest(hidden_roster);
  });
}

void AnswerHead::require_in(const ShardList& list, std::size_t shard) const {
  if (shard >= list.shards.size() || roster_digest(hidden_roster) != list.shards[shard].roster) {
    throw bad_input("{}: is not from a shard that its search was sent to", plan.name());
  }
}

SecretBytes AnswerHead::roster(const ShardList& list, std::size_t shard) const {
  if (list.roster_keys.empty()) {
    throw bad_input("{}: was not sealed to this party", plan.name());
  }
  ByteReader in(list.roster_keys, plan.name());
  Seed key;
  in.raw(shard * key.size());
  in.fill(key);
  return toggle_roster(hidden_roster, key);
}

void signer_detail(Wire& wire) {
  std::string key = to_hex(wire.sender().verifying_key);
  wire.detail("signer", key);
}

void Attendance::add(const Digest& plan, const ShardList& list, std::size_t shard,
                     const std::string& name) {
  if (answers_.empty()) {
    plan_ = plan;
    first_ = name;
    answers_.resize(list.shards.size());
  } else if (plan != plan_) {
    throw bad_input("{} and {} answer different searches", first_, name);
  }
  if (answers_[shard]) {
    throw bad_input("{}: answers for {}, and so does {}", name, shard_name(shard), *answers_[shard])
        .with_hint("give each shard's answer once");
  }
  answers_[shard] = name;
}

void Attendance::require_all() const {
  constexpr std::size_t most_named = 8;
  std::vector<std::string> missing;
  for (std::size_t number = 0; number < answers_.size(); ++number) {
    if (!answers_[number]) {
      missing.push_back(shard_name(number));
    }
  }
  if (missing.size() > most_named) {
    missing[most_named - 1] = fmt::format("and {} more", missing.size() - most_named + 1);
    missing.resize(most_named);
  }
  if (!missing.empty()) {
    throw bad_input("{}: its search has {}, and there is no answer from {}", first_,
                    count_of(answers_.size(), "shard"), join(missing, ", "))
        .with_hint("run the same job there again, and give all the answers together");
  }
}

}  // namespace fetool::identification
