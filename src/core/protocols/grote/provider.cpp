#include "core/protocols/grote/provider.hpp"

#include <algorithm>

#include "core/base/progress.hpp"
#include "core/biometrics/embedding.hpp"
#include "core/protocol/site.hpp"
#include "core/random/system.hpp"
#include "core/schemes/ckks/serial.hpp"
#include "core/schemes/grote/decision.hpp"
#include "core/store/devices.hpp"
#include "core/store/slot_counter.hpp"

namespace fetool::grote {
namespace {

void append_unit(SecretBuffer<double>& rows, const Sample& sample) {
  const auto unit = embedding::normalised(sample.values);
  rows.insert(rows.end(), unit.begin(), unit.end());
}

// Whole blocks come first. The templates that are left go on from the slot `next`.
Pieces<Run> encrypt_runs(const Scheme& scheme, const ckks::SecretKey& key, const Newcomers& people,
                         std::size_t next) {
  const std::size_t size = scheme.layout.block_size;
  Progress progress("encrypting", people.ids.size());
  Pieces<Sample> templates = people.templates();
  for (std::size_t left = people.ids.size(); left > 0;) {
    const std::size_t first = left >= size ? 0 : std::exchange(next, 0);
    const std::size_t count = std::min(left, size - first);
    left -= count;
    SecretBuffer<double> rows;
    for (std::size_t i = 0; i < count; ++i) {
      append_unit(rows, *templates.next());
    }
    Run run{static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(count)};
    run.diagonals = encrypt_templates(scheme, key, first, rows, random::fresh_seed());
    co_yield run;
    progress.advance(count);
  }
}

Pieces<Query> encrypt_queries(const Scheme& scheme, const ckks::Sample& key,
                              std::span<const double> probes) {
  const std::size_t length = scheme.parameters.length;
  Progress progress("probes", probes.size() / length);
  for (; !probes.empty(); probes = probes.subspan(length), progress.advance()) {
    Query query;
    query.ciphertext = encrypt_probe(scheme, key, probes.first(length), random::fresh_seed());
    co_yield query;
  }
}

Probe probe_from(Party& sender, const std::string& key_name, const ckks::Sample& key,
                 const Probes& probes, const std::string& id) {
  SecretBuffer<double> rows;
  for (const Sample& probe : probes.each) {
    append_unit(rows, probe);
  }
  return {key_name, id, std::ssize(probes.each),
          [&scheme = scheme_of(sender), &key, rows = std::move(rows)] {
            return encrypt_queries(scheme, key, rows);
          },
          new_stamp(sender)};
}

Verdict verdict_of(const Decision& decision, const Roster& roster) {
  if (decision.outcome == Outcome::no_match) {
    return {Verdict::no_match};
  }
  const auto found = std::ranges::find(roster.positions, decision.position);
  if (decision.outcome == Outcome::ambiguous || found == roster.positions.end()) {
    return {Verdict::ambiguous};
  }
  return {Verdict::match, {roster.ids[found - roster.positions.begin()]}};
}

// The verdict over two grids, of one shard or of two.
Verdict merge(const Verdict& a, const Verdict& b) {
  if (a.result == Verdict::no_match || b.result == Verdict::no_match) {
    return a.result == Verdict::no_match ? b : a;
  }
  return a.ids == b.ids ? a : Verdict{Verdict::ambiguous};
}

// Nothing is decrypted until every shard has answered.
void require_whole_search(const All<Indicators>& answers, const Claim& claim) {
  if (!identification::is_from_shards(answers)) {
    if (answers.size() > 1) {
      throw usage_error("match takes one input here, not {}", answers.size());
    }
    identification::require_claimed_alone(claim, answers[0]->roster.ids, answers[0].name());
    return;
  }
  identification::require_claimed_alone(claim, {}, answers[0].name());
  identification::Attendance attendance;
  for (const Verified<Indicators>& answer : answers) {
    attendance.add(answer->plan->digest(), (*answer->plan)->list, *answer->shard(), answer.name());
  }
  attendance.require_all();
}

}  // namespace

NewKeys::NewKeys(const Scheme& scheme, std::int64_t generation)
    : name(identification::fresh_key_name(generation)),
      seed(random::fresh_seed()),
      secret(scheme.context, seed),
      search(make_search_keys(scheme, secret, random::fresh_seed())),
      for_provider{name, ByteWriter().raw(seed).take()},
      for_gate{name, ckks::sample_to_bytes(
                         scheme.context,
                         ckks::make_public_key(scheme.context, secret, random::fresh_seed()))} {}

const ckks::SecretKey& Provider::secret_key(const std::string& name) {
  ByteReader in = keyring().fields_of(name);
  return secret_key_.get(name, [&] {
    Seed seed;
    in.fill(seed);
    in.expect_end();
    return ckks::SecretKey(scheme_of(*this).context, seed);
  });
}

Enrolment Provider::enrol(const Newcomers& people) {
  const Scheme& scheme = scheme_of(*this);
  const std::size_t size = scheme.layout.block_size;
  // Beside the server, the gallery is locked before slots are chosen, so that enrolments that race
  // still come in order. Slots stay free unless the run gets through.
  const std::string name = key_in_use(store::Access::change);
  const ckks::SecretKey& key = secret_key(name);
  auto& slots = site().run().keep(std::make_shared<store::SlotCounter>(database()));
  const std::size_t next = slots.take(people.ids.size() % size, size);
  site().run().when_made([&slots] { slots.commit(); });
  return {name, identification::fresh_name(),
          [&scheme, &key, &people, next] { return encrypt_runs(scheme, key, people, next); },
          people.ids};
}

Probe Provider::look_for(const Probes& probes) {
  const std::string name = key_in_use(store::Access::read);
  const ckks::Sample& key = site().run().keep(std::make_shared<ckks::Sample>(
      ckks::make_public_key(scheme_of(*this).context, secret_key(name), random::fresh_seed())));
  return probe_from(*this, name, key, probes, {});
}

Verdicts Provider::decide(const All<Indicators>& answers, const Claim& claim, Lifetime lifetime,
                          const Awaited& awaited, const identification::HitCheck& hits) {
  const Scheme& scheme = scheme_of(*this);
  require_whole_search(answers, claim);
  const Verified<Indicators>& first = answers.front();
  const Search& search = first->search;
  // The server has vouched for the gate, so one need not be known here; but it may be revoked here.
  if (store::Devices(database()).find(search.gate)) {
    at_place(first.name(), [&] { peer(search.gate); });
  }
  const ckks::SecretKey& key = secret_key(search.key);
  Verdicts verdicts{std::vector<Verdict>(search.probes)};
  Departed departed(*this);
  for (const Verified<Indicators>& answer : answers) {
    departed.note_searched(answer->roster.ids);
    Pieces<ckks::Ciphertext> grids = answer->grids();
    for (Verdict& verdict : verdicts.each) {
      for (std::size_t grid = 0; grid < answer->roster.grids(scheme.parameters); ++grid) {
        const Decision decision = grote::decide(scheme, key, *grids.next(), grid);
        verdict = merge(verdict, verdict_of(decision, answer->roster));
      }
    }
  }
  identification::conclude(verdicts, 1, hits);  // It never names a crowd.
  take_answer(*this, search.gate, first->plan ? (*first->plan)->list.stamp() : first->stamp(),
              first.name(), lifetime, awaited, {verdicts.each, claim.id, departed.ids()});
  return verdicts;
}

NewGallery Provider::reencrypt(const Verified<OldGallery>& old) {
  secret_key(old->key);
  const auto keys = std::make_shared<NewKeys>(
      scheme_of(*this), identification::generation_of(keyring().newest()) + 1);
  return {identification::Announcement::of(*this, keys->for_gate), old->revision, old->pads,
          std::move(keys->search), [this, old, keys] { return reencrypt_blocks(old, *keys); }};
}

Pieces<NewBlock> Provider::reencrypt_blocks(Verified<OldGallery> old, const NewKeys& keys) {
  const Scheme& scheme = scheme_of(*this);
  Reencryptor reencryptor(scheme, secret_key(old->key), keys.secret, random::fresh_seed());
  std::size_t templates = 0;
  Pieces<OldGallery::Block> blocks = old->blocks();
  for (bool last = false; !last;) {
    const OldGallery::Block* block = blocks.next();
    last = block == nullptr;
    std::vector<NewBlock> ready;
    if (last) {
      ready = reencryptor.finish();
    } else {
      templates += block->live.size();
      ready = at_place(old.name(), [&] { return reencryptor.absorb(block->padded, block->live); });
    }
    for (NewBlock& made : ready) {
      co_yield made;
    }
  }
  // On the disk before the last piece is through, or the new gallery could have a key that nobody
  // holds.
  keyring().add(keys.for_provider);
  store::SlotCounter slots(database());
  slots.go_to(templates % scheme.layout.block_size);
  slots.commit();
}

Probe Gate::encrypt(const Probes& probes, const Claim& claim) {
  const Scheme& scheme = scheme_of(*this);
  const std::string name = key_in_use(store::Access::read);
  const ckks::Sample& key = public_key_.get(name, [&] {
    return ckks::read_sample({public_key_bytes(name), key_file().name()}, scheme.context,
                             scheme.context.top());
  });
  return probe_from(*this, name, key, probes, claim.id);
}

}  // namespace fetool::grote
