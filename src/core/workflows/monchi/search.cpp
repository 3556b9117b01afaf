// A search on one machine, and the gate's steps of one with the parties apart.
#include <algorithm>
#include <map>

#include "core/base/progress.hpp"
#include "core/base/text.hpp"
#include "core/random/system.hpp"
#include "core/schemes/bgv/encrypt.hpp"
#include "core/store/spool.hpp"
#include "core/workflows/common/lookalike_guard.hpp"
#include "core/workflows/common/results.hpp"
#include "core/workflows/monchi/embeddings.hpp"
#include "core/workflows/monchi/gallery.hpp"
#include "core/workflows/monchi/keyring.hpp"
#include "core/workflows/monchi/messages.hpp"
#include "core/workflows/monchi/one_machine.hpp"
#include "core/workflows/monchi/steps.hpp"
#include "core/workflows/parties/enrolment_ids.hpp"
#include "core/workflows/parties/key_update.hpp"
#include "core/workflows/parties/stamps.hpp"

namespace fetool::monchi {
namespace {

struct Found {
  std::vector<std::vector<std::string>> ids;  // For each probe, those that it matches.
  std::uint64_t searched = 0;
};

void add_hits(Found& found, const Hits& hits, const std::vector<std::string>& ids) {
  found.ids.resize(hits.size());
  found.searched += ids.size();
  for (std::size_t probe = 0; probe < hits.size(); ++probe) {
    for (const std::size_t row : hits[probe]) {
      found.ids[probe].push_back(ids[row]);
    }
  }
}

void refuse_crowds(const Call& call, std::uint64_t first_probe, const Found& found) {
  const Encoding encoding = call.params(settings_from_json).encoding;
  for (const std::vector<std::string>& ids : found.ids) {
    refuse_many_hits(call.options, encoding, first_probe++, ids.size(), found.searched);
  }
}

// Ids are sorted, so that a result does not depend on where its templates lie.
void write_found(Call& call, std::uint64_t first_probe, Found found) {
  for (std::vector<std::string>& ids : found.ids) {
    std::ranges::sort(ids);
    write_verdict(call, first_probe++,
                  {ids.empty() ? Verdict::no_match : Verdict::match, std::move(ids)});
  }
}

Error not_for_one(const std::string& file, const std::string& id) {
  return bad_input("{}: does not answer a search for {} alone", file, in_quotes(id))
      .with_hint("give --id to `fetool encrypt` too");
}

// Adds up the holders' shares of a search, or of a shard's part of one, which `vouched` describes
// as the server has signed it.
void add_decisions(Found& found, const Party& gate, const std::vector<Message>& pair,
                   const Search& vouched, const std::vector<std::string>& ids) {
  const std::string& name = pair[0].file().name();
  const Search search = Search::of(pair[0].file());
  if (vouched != search || std::ssize(ids) != search.templates) {
    throw bad_input("{}: carries the ids of another search", name);
  }
  std::array<Digest, 2> opened{};  // What each holder compared.
  std::array<Shares, 2> answers;
  for (const unsigned holder : {0, 1}) {
    const SecretBytes bytes = pair[holder].unseal(0, gate.identity());
    ByteReader in(bytes, pair[holder].file().name());
    in.fill(opened[holder]);
    answers[holder] = read_values(in, search.comparisons(), 1);
  }
  if (opened[0] != opened[1]) {
    throw bad_input("{} and {} answer different masked shares", name, pair[1].file().name());
  }
  add_hits(found, decide(search.probes, answers[0], answers[1]), ids);
}

// Each of these two returns the stamp of the probe that the call's inputs answer.
store::Stamp decide_whole(Call& call, Party& gate, Found& found) {
  const std::vector<Message> pair = receive_from_holders(call, gate, "decision-share");
  require_same(pair, "searches");
  const std::string& name = pair[0].file().name();
  FileReader roster = pair[0].enclosed(1);
  const Message signed_roster = gate.receive(roster, "roster", "server");
  const auto ids = read_ids(signed_roster.unseal(0, gate.identity()), name);
  if (const std::string id = claimed_id(call); !id.empty() && ids != std::vector{id}) {
    throw not_for_one(name, id);
  }
  add_decisions(found, gate, pair, Search::of(roster), ids);
  return stamp_of(signed_roster);
}

// One shard's ids are in memory at a time.
store::Stamp decide_shards(Call& call, Party& gate, Found& found) {
  if (const std::string id = claimed_id(call); !id.empty()) {
    throw not_for_one(call.inputs.front().name(), id);
  }
  std::map<std::optional<std::size_t>, std::vector<Input*>> by_shard;
  for (Input& input : call.inputs) {
    by_shard[shard_of(input.file("decision-share", call.setup()))].push_back(&input);
  }
  RollCall roll;
  store::Stamp stamp;
  for (const auto& [shard, inputs] : by_shard) {
    const std::vector<Message> pair = receive_from_holders(inputs, gate, "decision-share");
    require_same(pair, "searches");
    const Docket docket(gate, pair[0].chunks()[1], pair[0].file());
    roll.add(docket);
    add_decisions(found, gate, pair, Search::of(docket.plan(), docket.shard()),
                  read_ids(docket.roster(gate), pair[0].file().name()));
    stamp = stamp_of(docket.plan().message());
  }
  roll.require_all();
  return stamp;
}

}  // namespace

void match_here(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  const std::string id = claimed_id(call);
  Party server(call, "server");
  const Party gate(call, "gate");
  const Party first(call, holder_roles[0]);
  const Party second(call, holder_roles[1]);
  store::Spool probes(server.folder(),
                      scheme.probes_in_a_pass() * scheme.layout().length * sizeof(std::int32_t));
  read_probes(call, scheme, [&](auto rows) { probes.append(bytes_of(rows)); });

  const Gallery gallery(scheme, server, store::Access::read);
  server.peer(gate.name());  // Refuses one that has been revoked.
  const std::string name = gallery.key_name();
  const bgv::Keys keys{
      public_key_of(scheme, device_keyring(server, gate, call.passphrase, name, "dealer"), name),
      {share_of(scheme, first, call.passphrase, name),
       share_of(scheme, second, call.passphrase, name)}};
  const store::Roster roster = gallery.roster_for(id);
  std::uint64_t done = 0;
  Progress progress("searching", probes.batches());
  probes.drain<std::int32_t>([&](auto rows) {
    StepTimes times;
    const Hits hits = search_here(scheme, keys, rows, gallery.searched(roster), times);
    Found found;
    add_hits(found, hits, roster.ids);
    refuse_crowds(call, done, found);
    write_found(call, done, std::move(found));
    done += hits.size();
    progress.advance();
  });
}

void gate_encrypt(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party gate(call);
  const Keyring keyring(gate, call.passphrase);
  const bgv::PublicKey key = public_key_of(scheme, keyring, keyring.newest());
  MessageWriter out = gate.start_message(call.output(), "probe", {{"key", keyring.newest()}});
  out.sealed_chunk(gate.peer("server"), bytes_of(claimed_id(call)));
  read_probes(call, scheme, [&](std::span<const std::int32_t> rows) {
    for (const bgv::Bundle& probe :
         bgv::encrypt_probes(scheme.context, key, rows, random::fresh_seed())) {
      write_bundle(out, probe);
    }
  });
  stamp_probe(out, gate);
  out.finish();
}

void gate_match(Call& call) {
  Party gate(call);
  Found found;
  const store::Stamp stamp = is_from_shards(call, "decision-share")
                                 ? decide_shards(call, gate, found)
                                 : decide_whole(call, gate, found);
  refuse_crowds(call, 0, found);
  take_answer(gate, gate.name(), stamp, awaited_by(call), call.inputs.front().name());
  write_found(call, 0, std::move(found));
}

}  // namespace fetool::monchi
