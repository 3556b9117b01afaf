#include "core/protocols/monchi/device.hpp"

#include <algorithm>
#include <map>

#include "core/base/progress.hpp"
#include "core/random/system.hpp"
#include "core/schemes/bgv/encrypt.hpp"

namespace fetool::monchi {
namespace {

// Every block but the last is full.
Pieces<Ciphertexts> encrypt_blocks(const Scheme& scheme, const bgv::PublicKey& key,
                                   const Newcomers& people) {
  const std::size_t at_once = scheme.bundles_at_once() * scheme.layout().slots;
  Progress progress("encrypting", divide_up(people.ids.size(), at_once));
  Pieces<Sample> templates = people.templates();
  Rows rows;
  for (std::size_t left = people.ids.size(); left > 0; progress.advance()) {
    const std::size_t count = std::min(left, at_once);
    left -= count;
    rows.clear();
    rows.reserve(count * scheme.layout().length);
    for (std::size_t i = 0; i < count; ++i) {
      scheme.settings.encoding.append_template(rows, templates.next()->values);
    }
    std::vector<bgv::Bundle> blocks =
        bgv::encrypt_templates(scheme.context, key, rows, random::fresh_seed());
    for (bgv::Bundle& block : blocks) {
      Ciphertexts piece{std::move(block)};
      co_yield piece;
    }
  }
}

Pieces<Ciphertexts> encrypt_queries(const Scheme& scheme, const bgv::PublicKey& key,
                                    std::span<const std::int32_t> rows) {
  const std::size_t length = scheme.layout().length;
  Progress progress("probes", rows.size() / length);
  while (!rows.empty()) {
    const auto group = rows.first(std::min(rows.size(), scheme.probes_in_a_pass() * length));
    rows = rows.subspan(group.size());
    std::vector<bgv::Bundle> queries =
        bgv::encrypt_probes(scheme.context, key, group, random::fresh_seed());
    for (bgv::Bundle& query : queries) {
      Ciphertexts piece{std::move(query)};
      co_yield piece;
      progress.advance();
    }
  }
}

// What the answers to one probe message come to.
struct Found {
  Departed departed;
  Verdicts verdicts;
  std::size_t searched = 0;
  store::Stamp stamp;

  // Adds up the holders' shares of a search, or of a shard's part of one, which `vouched` describes
  // as the server has signed it.
  void add(const All<DecisionShare>& pair, const Search& vouched,
           const std::vector<std::string>& ids) {
    if (vouched != pair[0]->search || std::ssize(ids) != vouched.templates) {
      throw bad_input("{}: carries the ids of another search", pair[0].name());
    }
    if (pair[0]->decisions.compared != pair[1]->decisions.compared) {
      throw bad_input("{} and {} answer different masked shares", pair[0].name(), pair[1].name());
    }
    const Hits hits = decide(vouched.probes, pair[0]->decisions.bits, pair[1]->decisions.bits);
    verdicts.each.resize(hits.size());
    for (std::size_t probe = 0; probe < hits.size(); ++probe) {
      for (const std::size_t row : hits[probe]) {
        verdicts.each[probe].ids.push_back(ids[row]);
      }
    }
    searched += identification::people_among(ids, verdicts);
    departed.note_searched(ids);
  }
};

Found decide_whole(Party& gate, const All<DecisionShare>& shares, const Claim& claim) {
  const All<DecisionShare> pair = from_each_holder(shares);
  const auto roster = pair[0]->searched.roster.open<Roster>(gate);
  identification::require_claimed_alone(claim, *roster->ids, pair[0].name());
  Found found{.departed = Departed(gate), .stamp = roster->stamp()};
  found.add(pair, roster->search, *roster->ids);
  return found;
}

// One shard's ids are read at a time.
Found decide_shards(Party& gate, const All<DecisionShare>& shares, const Claim& claim) {
  identification::require_claimed_alone(claim, {}, shares.front().name());
  std::map<std::size_t, All<DecisionShare>> by_shard;
  for (const Verified<DecisionShare>& share : shares) {
    by_shard[*share->shard()].push_back(share);
  }
  Found found{Departed(gate)};
  identification::Attendance attendance;
  for (const auto& [shard, own] : by_shard) {
    const All<DecisionShare> pair = from_each_holder(own);
    const identification::AnswerHead& head = pair[0]->searched.head;
    const auto plan = head.open<Search>(gate, shard);
    attendance.add(plan.digest(), plan->list, shard, pair[0].name());
    const SecretBytes roster = head.roster(plan->list, shard);
    ByteReader in(roster, pair[0].name());
    Chunk lines(in);
    std::vector<std::string> ids;
    identification::id_lines(lines, ids);
    found.add(pair, part_of(*plan, shard), ids);
    found.stamp = plan->list.stamp();
  }
  attendance.require_all();
  return found;
}

}  // namespace

const bgv::PublicKey& Device::public_key(const std::string& name) {
  return public_key_.get(name, [&] {
    const SecretBytes bytes = public_key_bytes(name);
    ByteReader in(bytes, key_file().name());
    return bgv::read_public_key(in, scheme_of(*this).context);
  });
}

Enrolment Device::enrol(const Newcomers& people) {
  const std::string name = key_in_use(store::Access::change);
  return {name, identification::fresh_name(),
          [&scheme = scheme_of(*this), &key = public_key(name), &people] {
            return encrypt_blocks(scheme, key, people);
          },
          people.ids};
}

Probe Device::encrypt(const Probes& probes, const Claim& claim) {
  const Scheme& scheme = scheme_of(*this);
  Rows rows;
  for (const Sample& probe : probes.each) {
    at_place(probe.place, [&] { scheme.settings.encoding.append_probe(rows, probe.values); });
  }
  const std::string name = key_in_use(store::Access::read);
  return {name, claim.id, std::ssize(probes.each),
          [&scheme, &key = public_key(name), rows = std::move(rows)] {
            return encrypt_queries(scheme, key, rows);
          },
          new_stamp(*this)};
}

Verdicts Device::decide(const All<DecisionShare>& shares, const Claim& claim, Lifetime lifetime,
                        const Awaited& awaited, const identification::HitCheck& hits) {
  Found found = identification::is_from_shards(shares) ? decide_shards(*this, shares, claim)
                                                       : decide_whole(*this, shares, claim);
  identification::conclude(found.verdicts, found.searched, hits);
  take_answer(*this, name(), found.stamp, shares.front().name(), lifetime, awaited,
              {found.verdicts.each, claim.id, found.departed.ids()});
  return std::move(found.verdicts);
}

}  // namespace fetool::monchi
