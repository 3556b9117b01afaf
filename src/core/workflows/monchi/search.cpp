// A search on one machine, and the gate's and the server's steps of one with the parties apart.
#include <algorithm>

#include "core/base/text.hpp"
#include "core/random/system.hpp"
#include "core/schemes/bgv/encrypt.hpp"
#include "core/store/requests.hpp"
#include "core/workflows/common/results.hpp"
#include "core/workflows/monchi/embeddings.hpp"
#include "core/workflows/monchi/gallery.hpp"
#include "core/workflows/monchi/keyring.hpp"
#include "core/workflows/monchi/messages.hpp"
#include "core/workflows/monchi/one_machine.hpp"
#include "core/workflows/monchi/steps.hpp"
#include "core/workflows/parties/enrolment_ids.hpp"

namespace fetool::monchi {
namespace {

// Empty for a search of everyone.
std::string claimed_id(const Call& call) {
  return call.options.has(id_option.name) ? required_id(call) : "";
}

store::Roster roster_for(const Gallery& gallery, const std::string& id) {
  return id.empty() ? gallery.roster() : gallery.roster_of(id);
}

// Ids are sorted, so that a result does not depend on where its templates lie.
void write_hits(Call& call, std::uint64_t first_probe, const Hits& hits,
                const std::vector<std::string>& ids) {
  for (const std::vector<std::size_t>& rows : hits) {
    Verdict verdict{rows.empty() ? Verdict::no_match : Verdict::match};
    for (const std::size_t row : rows) {
      verdict.ids.push_back(ids[row]);
    }
    std::ranges::sort(verdict.ids);
    write_verdict(call, first_probe++, verdict);
  }
}

// The numbers are spent before the message exists, so no two messages share one.
std::int64_t reserve_keys(const store::Database& database, std::int64_t count) {
  store::Transaction transaction(database);
  const std::int64_t first = database.integer("SELECT next_key FROM server");
  database.run("UPDATE server SET next_key = ?", first + count);
  transaction.commit();
  return first;
}

SecretBytes roster_message(const Party& server, const PublicIdentity& gate, const Search& search,
                           const std::string& request, const std::vector<std::string>& ids) {
  Json details = search.details();
  details["request"] = request;
  ByteWriter text;
  write_ids(text, ids);
  MemorySink bytes;
  MessageWriter out = server.start_message(bytes, "roster", std::move(details));
  out.sealed_chunk(gate, text.view());
  out.finish();
  return bytes.take();
}

void write_tile(ChunkWriter& out, const Scheme& scheme, const Tile& tile) {
  ByteWriter chunk;
  out.chunk(
      chunk.number<std::uint64_t>(tile.probes).number<std::uint64_t>(tile.scores.size()).view());
  for (const bgv::EncryptedScores& scores : tile.scores) {
    chunk.clear();
    bgv::write_scores(chunk, scheme.context, scores);
    out.chunk(chunk.view());
  }
}

}  // namespace

void match_here(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  const std::string id = claimed_id(call);
  Party server(call, "server");
  server.peer("gate");  // Refuses one that has been revoked.
  const std::string key_name = Gallery::key_name(server.database());
  const bgv::Keys keys = keys_here(call, scheme, key_name);
  // Changes go on until there is a probe, however long that takes to come.
  std::optional<Gallery> gallery;
  store::Roster roster;
  std::uint64_t done = 0;
  read_probes(call, scheme, [&](std::span<const std::int32_t> rows) {
    if (!gallery) {
      if (gallery.emplace(scheme, server, store::Access::read).key_name() != key_name) {
        throw bad_input("the gallery was re-keyed meanwhile").with_hint("search again");
      }
      roster = roster_for(*gallery, id);
    }
    StepTimes times;
    const Hits hits = search_here(scheme, keys, rows, gallery->searched(roster), times);
    write_hits(call, done, hits, roster.ids);
    done += hits.size();
  });
}

void gate_encrypt(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party gate(call);
  const Keyring keyring(gate);
  const bgv::PublicKey key = public_key_of(scheme, gate, keyring.newest());
  const std::string request = fresh_name();
  MessageWriter out =
      gate.start_message(call.output(), "probe", {{"key", keyring.newest()}, {"request", request}});
  out.sealed_chunk(gate.peer("server"), bytes_of(claimed_id(call)));
  read_probes(call, scheme, [&](std::span<const std::int32_t> rows) {
    for (const bgv::Bundle& probe :
         bgv::encrypt_probes(scheme.context, key, rows, random::fresh_seed())) {
      write_bundle(out, probe);
    }
  });
  out.finish();
  store::Requests(gate.database()).open(request);
}

void server_evaluate(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party server(call);
  const Message message = server.receive(call.only_input(), "probe", "gate");
  const FileReader& file = message.file();
  std::string id(text_of(message.unseal(0, server.identity())));
  if (const std::string given = claimed_id(call); !given.empty()) {
    if (!id.empty() && id != given) {
      throw bad_input("{}: claims to be {}, not {}", file.name(), in_quotes(id), in_quotes(given));
    }
    id = given;
  }
  const std::size_t per_probe = chunks_per_bundle(scheme);
  const std::size_t probes = (message.chunks().size() - 1) / per_probe;
  if (probes == 0 || message.chunks().size() != 1 + probes * per_probe) {
    file.damaged("it does not hold whole probes");
  }

  const Gallery gallery(scheme, server, store::Access::read);
  gallery.require_key(file);
  const store::Roster roster = roster_for(gallery, id);
  Search search{fresh_name(), message.sender().name, static_cast<std::int64_t>(probes),
                std::ssize(roster.ids), 0};
  if (std::cmp_greater(search.comparisons(), most_comparisons)) {
    throw bad_input("{}: {} and {} are too many for one message", file.name(),
                    count_of(probes, "probe"), count_of(roster.ids.size(), "template"))
        .with_hint(fmt::format("send at most {} at a time", most_comparisons / search.templates));
  }
  search.first_key = reserve_keys(server.database(), search.probes * search.templates);

  Json details = search.details();
  details["key"] = gallery.key_name();
  MessageWriter out = server.start_message(call.output(), "scores", std::move(details));
  out.chunk(
      roster_message(server, message.sender(), search, text_detail(file, "request"), roster.ids));
  const SearchedBlocks blocks = gallery.searched(roster);
  for (std::size_t next = 0; next < probes;) {
    std::vector<bgv::Bundle> group;
    while (next < probes && group.size() < scheme.bundles_at_once()) {
      group.push_back(read_bundle(scheme, message.chunks(), 1 + next++ * per_probe));
    }
    evaluate(scheme, group, blocks, [&](const Tile& tile) { write_tile(out, scheme, tile); });
  }
  out.finish();
}

void gate_match(Call& call) {
  Party gate(call);
  const std::vector<Message> pair = receive_from_holders(call, gate, "decision-share");
  require_same(pair, "searches");
  const std::string& name = pair[0].file().name();
  const Search search = Search::of(pair[0].file());

  FileReader roster = pair[0].enclosed(1);
  const auto ids =
      read_ids(gate.receive(roster, "roster", "server").unseal(0, gate.identity()), name);
  if (Search::of(roster) != search || std::ssize(ids) != search.templates) {
    throw bad_input("{}: carries the ids of another search", name);
  }
  if (const std::string id = claimed_id(call); !id.empty() && ids != std::vector{id}) {
    throw bad_input("{}: does not answer a search for {} alone", name, in_quotes(id))
        .with_hint("give --id to `fetool encrypt` too");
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
  store::Requests(gate.database()).close(text_detail(roster, "request"), name);
  write_hits(call, 0, decide(search.probes, answers[0], answers[1]), ids);
}

}  // namespace fetool::monchi
