#include "core/protocols/trio/device.hpp"

#include <map>

#include "core/base/progress.hpp"
#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/protocol/identification/search_plan.hpp"
#include "core/protocol/logging.hpp"
#include "core/protocols/trio/turn.hpp"
#include "core/random/system.hpp"

namespace fetool::trio {
namespace {

// On one machine each server asks for these in turn, and all three must get shares of one line.
Pieces<Enrolment::Batch> share_templates(const Encoding& encoding, const Newcomers& people,
                                         Seed seed) {
  const std::size_t row_words = encoding.row_words();
  Progress progress("sharing", people.ids.size());
  Pieces<Sample> templates = people.templates();
  Words rows;
  for (std::size_t done = 0; done < people.ids.size();) {
    const std::size_t count =
        std::min(people.ids.size() - done, store::rows_per_share_block(row_words));
    rows.resize(count * row_words);
    for (std::size_t row = 0; row < count; ++row) {
      const Sample& sample = *templates.next();
      at_place(sample.place, [&] {
        encoding.encode_row(sample, std::span(rows).subspan(row * row_words, row_words));
      });
    }
    Seed own;
    random::Stream(seed, 0, done).fill(own);
    Enrolment::Batch batch{count, Shared::of(rows, own)};
    co_yield batch;
    done += count;
    progress.advance(count);
  }
}

void require_one_search(const Verified<Answer>& first, const Verified<Answer>& other) {
  if (first->head.label != other->head.label || first->probes != other->probes ||
      first->shards != other->shards || first->head.id_words != other->head.id_words) {
    throw bad_input("{} and {} answer different searches", first.name(), other.name());
  }
}

// A's and B's for the search, or for each of its shards.
std::vector<All<Answer>> in_pairs(const All<Answer>& answers) {
  std::map<std::int64_t, All<Answer>> by_shard;
  for (const Verified<Answer>& answer : answers) {
    require_one_search(answers.front(), answer);
    by_shard[answer->shard.value_or(0)].push_back(answer);
  }
  identification::ShardList list;
  list.shards.resize(std::max<std::int64_t>(answers.front()->shards, 1));
  identification::Attendance attendance;
  std::vector<All<Answer>> pairs;
  for (const auto& [shard, own] : by_shard) {
    pairs.push_back(one_from_each(own, {server_a, server_b}, sending_server));
    attendance.add({}, list, shard, own.front().name());
  }
  attendance.require_all();
  return pairs;
}

// A probe that matches more people than a table can name is ambiguous.
void add_hits(const All<Answer>& pair, Verdicts& verdicts) {
  Hits hits = find_hits(pair[0]->tables(), pair[1]->tables(), pair[0]->head.id_words);
  verdicts.each.resize(hits.size());
  for (std::size_t probe = 0; probe < hits.size(); ++probe) {
    Verdict& verdict = verdicts.each[probe];
    if (!hits[probe]) {
      verdict.result = Verdict::ambiguous;
    }
    for (std::string& id : std::move(hits[probe]).value_or(std::vector<std::string>())) {
      at_place(pair[0].name(), [&] { store::check_id(id); });
      verdict.ids.push_back(std::move(id));
    }
  }
}

}  // namespace

Address Device::address() {
  Address now{keyring_.newest()};
  ByteReader in = keyring_.fields_of(now.key);
  in.fill(now.sealing);
  in.expect_end();
  return now;
}

Enrolment Device::enrol(const Newcomers& people) {
  take_turn(site(), store::Access::change);
  return {address(), identification::fresh_name(),
          store::milliseconds_of(store::read_clocks().wall), people.ids,
          [&encoding = settings_of(*this).encoding, &people, seed = random::fresh_seed()] {
            return share_templates(encoding, people, seed);
          }};
}

Probe Device::encrypt(const Probes& probes, const Claim& claim) {
  const Settings& settings = settings_of(*this);
  if (probes.each.size() > settings.most_probes()) {
    throw bad_input("{} are too many for one message", count_of(probes.each.size(), "probe"))
        .with_hint(fmt::format("send at most {} at a time", settings.most_probes()));
  }
  const std::size_t size = settings.encoding.probe_words();
  Words bits(probes.each.size() * size);
  std::span<std::uint32_t> rest = bits;
  for (const Sample& probe : probes.each) {
    at_place(probe.place, [&] { settings.encoding.encode_probe(probe, rest.first(size)); });
    rest = rest.subspan(size);
  }
  take_turn(site(), store::Access::read);
  return {address(),
          std::ssize(probes.each),
          random::fresh_seed(),
          claim.id,
          Shared::of(bits, random::fresh_seed()),
          new_stamp(*this)};
}

Verdicts Device::decide(const All<Answer>& answers, const Claim& claim, Lifetime lifetime,
                        const Awaited& awaited, const identification::HitCheck& hits) {
  Verdicts verdicts;
  for (const All<Answer>& pair : in_pairs(answers)) {
    add_hits(pair, verdicts);
  }
  const Answer::Head& head = answers.front()->head;
  const std::string& file = answers.front().name();
  for (const Verdict& verdict : verdicts.each) {
    // For an enroller it is a double like any other.
    if (verdict.result == Verdict::ambiguous && role() == "gate") {
      throw bad_input("a probe matches more people than its answer can name, which is about {}",
                      HitTable::usual_hits)
          .with_hint("the threshold is probably far too lenient");
    }
    const auto is_other = [&](const std::string& id) { return id != claim.id; };
    if (!claim.id.empty() && (head.is_claim == 0 || std::ranges::any_of(verdict.ids, is_other))) {
      throw bad_input("{}: does not answer a search for {} alone", file, in_quotes(claim.id))
          .with_remedy(Remedy::claim_id_earlier);
    }
  }
  identification::conclude(verdicts, head.people, hits);
  take_answer(*this, name(), head.stamp, file, lifetime, awaited, {verdicts.each, claim.id});
  return verdicts;
}

void Device::take_update(const Verified<KeyUpdate>& update) {
  const Agreement agreed(*update, *this);
  keyring_.replace(stored_for_devices(agreed.name, agreed.sealing_keys()));
  log_alone(*this, [](const store::Log& log) { log.add({"rekeying"}); });
}

bool Device::is_behind(const std::string& gallery_key) {
  return identification::generation_of(gallery_key) >
         identification::generation_of(keyring_.newest());
}

}  // namespace fetool::trio
