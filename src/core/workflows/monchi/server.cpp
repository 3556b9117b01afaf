// The steps of a search that read the gallery, at the server or at a shard.
#include "core/base/text.hpp"
#include "core/store/key_stock.hpp"
#include "core/workflows/monchi/gallery.hpp"
#include "core/workflows/monchi/keyring.hpp"
#include "core/workflows/monchi/messages.hpp"
#include "core/workflows/monchi/steps.hpp"
#include "core/workflows/parties/enrolment_ids.hpp"
#include "core/workflows/parties/split.hpp"
#include "core/workflows/parties/stamps.hpp"

namespace fetool::monchi {
namespace {

// In a gate's message and in a job alike, they follow one other chunk. The gate's ends in a stamp.
std::int64_t count_probes(const Scheme& scheme, const Message& message, std::size_t other_chunks) {
  const std::size_t per_probe = chunks_per_bundle(scheme);
  const std::size_t chunks = std::max(message.chunks().size(), other_chunks) - other_chunks;
  const std::size_t probes = chunks / per_probe;
  if (probes == 0 || chunks % per_probe != 0) {
    message.file().damaged("it does not hold whole probes");
  }
  return static_cast<std::int64_t>(probes);
}

std::int64_t count_probes_of_gate(const Scheme& scheme, const Message& message) {
  stamp_of(message);  // One that has no stamp has expired, and is not damaged.
  return count_probes(scheme, message, 2);
}

void require_fit(const FileReader& file, std::int64_t probes, std::int64_t templates) {
  if (templates > most_comparisons / probes) {
    throw bad_input("{}: {} and {} are too many for one message", file.name(),
                    count_of(probes, "probe"), count_of(templates, "template"))
        .with_hint(fmt::format("send at most {} at a time", most_comparisons / templates));
  }
}

// Gives the search its first key. The numbers are spent before the server's message exists, so no
// two messages share one.
ProbeCost keys_for(Search& search, const store::Database& database, const FileReader& probe) {
  const store::KeyStock stock(database);
  const auto reserve = [&search, &probe, stock] {
    const auto first = stock.reserve(search.probes * search.templates);
    if (!first) {
      throw refusal("{}: needs {}, and the pools that the server knows have {} left", probe.name(),
                    count_of(search.comparisons(), "one-time key"), stock.runs_left(1))
          .with_hint(refill_hint(search.probes, search.templates, stock.end_key()));
    }
    search.first_key = *first;
  };
  return {reserve, [&search, stock] { stock.give_back(search.keys()); }};
}

SecretBytes roster_message(const Party& server, const PublicIdentity& gate, const Search& search,
                           const store::Stamp& stamp, const store::Roster& roster) {
  MemorySink bytes;
  MessageWriter out = server.start_message(bytes, "roster", search.details());
  out.sealed_chunk(gate, ids_to_bytes(roster));
  write_stamp(out, stamp.renewed());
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

void write_all_tiles(ChunkWriter& out, const Scheme& scheme, const Message& probes,
                     std::size_t count, const SearchedBlocks& blocks) {
  const std::size_t end = 1 + count * chunks_per_bundle(scheme);
  for (std::size_t next = 1; next < end;) {
    std::vector<bgv::Bundle> group;
    for (; next < end && group.size() < scheme.probes_in_a_pass();
         next += chunks_per_bundle(scheme)) {
      group.push_back(read_bundle(scheme, probes.chunks(), next));
    }
    evaluate(scheme, group, blocks, [&](const Tile& tile) { write_tile(out, scheme, tile); });
  }
}

}  // namespace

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
  const std::int64_t probes = count_probes_of_gate(scheme, message);

  const Gallery gallery(scheme, server, store::Access::read);
  gallery.require_key(file);
  const store::Roster roster = gallery.roster_for(id);
  Search search{fresh_name(), message.sender().name, probes, std::ssize(roster.ids), 0};
  require_fit(file, probes, search.templates);

  const ProbeCost cost = keys_for(search, server.database(), file);
  answer_probe(server, message, lifetime_of(call), cost, [&](const store::Stamp& stamp) {
    Json details = search.details();
    details["key"] = gallery.key_name();
    MessageWriter out = server.start_message(call.output(), "scores", std::move(details));
    out.chunk(roster_message(server, message.sender(), search, stamp, roster));
    write_all_tiles(out, scheme, message, probes, gallery.searched(roster));
    out.finish();
  });
}

void server_split(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party server(call);
  split_gallery(call, server, scheme.layout().slots, {ids_to_bytes});
}

void server_scatter(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party server(call);
  const Message message = server.receive(call.only_input(), "probe", "gate");
  const FileReader& file = message.file();
  if (!message.unseal(0, server.identity()).empty()) {
    throw claims_an_id(file);
  }
  const std::int64_t probes = count_probes_of_gate(scheme, message);

  const Gallery gallery(scheme, server, store::Access::read);
  gallery.require_key(file);
  const std::vector<ShardEntry> shards = current_shards(server, gallery);
  std::int64_t templates = 0;
  for (const ShardEntry& shard : shards) {
    require_fit(file, probes, shard.templates);
    templates += shard.templates;
  }
  Search search{fresh_name(), message.sender().name, probes, templates, 0};

  const ProbeCost cost = keys_for(search, server.database(), file);
  answer_probe(server, message, lifetime_of(call), cost, [&](const store::Stamp& stamp) {
    Json details = search.details();
    details["shards"] = shards.size();

    MemorySink plan_bytes;
    MessageWriter plan = server.start_message(plan_bytes, "search-plan", details);
    write_plan(plan, server, shards, message.sender());
    write_stamp(plan, stamp.renewed());
    plan.finish();
    MessageWriter out = server.start_message(call.output(), "job", std::move(details));
    out.chunk(plan_bytes.view());
    for (std::size_t chunk = 1; chunk + 1 < message.chunks().size(); ++chunk) {
      out.chunk(message.chunks()[chunk]);
    }
    out.finish();
  });
}

// Nothing here is random. A job that is run again, on any copy of the shard, gives the same bytes,
// so the holders see the input that they have bound its keys to.
void shard_evaluate(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Shard shard(call, scheme.layout().slots);
  const Job job(call, shard);
  const Search search = Search::of(job.plan(), shard.number());
  if (count_probes(scheme, job.message(), 1) != search.probes) {
    job.message().file().damaged("its probes do not fit its plan");
  }
  Json details = search.details();
  details["key"] = shard.key_name();
  MessageWriter out = job.start_answer(call, std::move(details));
  write_all_tiles(out, scheme, job.message(), search.probes,
                  searched_blocks(scheme, shard.blocks(), shard.opener()));
  out.finish();
}

}  // namespace fetool::monchi
