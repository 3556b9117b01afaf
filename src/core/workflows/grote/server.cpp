// The steps of a search that read the gallery, at the server or at a shard.
#include "core/base/text.hpp"
#include "core/random/system.hpp"
#include "core/schemes/ckks/serial.hpp"
#include "core/workflows/grote/block_search.hpp"
#include "core/workflows/grote/keys.hpp"
#include "core/workflows/grote/settings.hpp"
#include "core/workflows/grote/steps.hpp"
#include "core/workflows/parties/enrolment_ids.hpp"
#include "core/workflows/parties/search_plan.hpp"
#include "core/workflows/parties/split.hpp"
#include "core/workflows/parties/stamps.hpp"

namespace fetool::grote {
namespace {

// A gate's message has an id, the probes and a stamp.
Json answer_details(const Gallery& gallery, const Message& probes) {
  if (probes.chunks().size() < 3) {
    probes.file().damaged("it holds no probe");
  }
  return {{"key", gallery.key_name()},
          {"gate", probes.sender().name},
          {"probes", probes.chunks().size() - 2}};
}

// The probes are `count` chunks of `message` from `first` on, sealed to `reader`.
void write_indicators(ChunkWriter& out, const Scheme& scheme, const BlockSearch& search,
                      const Message& message, std::size_t first, std::size_t count,
                      const Identity& reader) {
  search.run(
      count,
      [&](std::size_t probe) {
        const SecretBytes bytes = message.unseal(first + probe, reader);
        return ckks::read_ciphertext({bytes, message.file().name()}, scheme.context,
                                     scheme.context.top(), input_scale);
      },
      [&](std::size_t /*probe*/, const Indicators& indicators) {
        for (const ckks::Ciphertext& grid : indicators) {
          out.chunk(ckks::ciphertext_to_bytes(scheme.context, grid));
        }
      });
}

// A job's probes stay sealed against the provider. They are sealed once, to a reader that is made
// up for the job, and whose seed is sealed to each shard.
Identity job_reader(const Seed& seed) {
  return {"job", "job", seed};
}

}  // namespace

void server_evaluate(Call& call) {
  const Scheme scheme(call.params(parameters_from_json));
  Party server(call);
  const Message probes = server.receive(call.only_input(), "probe", "gate");
  std::string id = claimed_id(call);
  if (const SecretBytes sent = probes.unseal(0, server.identity()); !sent.empty()) {
    if (!id.empty() && id != text_of(sent)) {
      throw bad_input("{}: is for {}, not {}", probes.file().name(), in_quotes(text_of(sent)),
                      in_quotes(id));
    }
    id = text_of(sent);
  }
  const Gallery gallery(scheme, server, store::Access::read);
  gallery.require_key(probes.file());
  const store::Roster roster = gallery.roster_for(id);
  const BlockSearch search(scheme, search_keys_of(scheme, server, gallery.key_name()),
                           roster.blocks, gallery.opener());
  MessageWriter out =
      server.start_message(call.output(), "indicators", answer_details(gallery, probes));
  out.sealed_chunk(server.peer("provider"), seating_to_bytes(seating_of(scheme, roster)));
  answer_probe(server, probes, lifetime_of(call), {}, [&](const store::Stamp& stamp) {
    write_indicators(out, scheme, search, probes, 1, probes.chunks().size() - 2, server.identity());
    write_stamp(out, stamp.renewed());
    out.finish();
  });
}

void server_split(Call& call) {
  const Scheme scheme(call.params(parameters_from_json));
  Party server(call);
  const auto seating = [&](const store::Roster& roster) {
    return seating_to_bytes(seating_of(scheme, roster));
  };
  split_gallery(call, server, scheme.layout.block_size, {seating, search_keys_file});
}

// This uses the probe up. The job can then be run any number of times, and decided once.
void server_scatter(Call& call) {
  const Scheme scheme(call.params(parameters_from_json));
  Party server(call);
  const Message probes = server.receive(call.only_input(), "probe", "gate");
  if (!probes.unseal(0, server.identity()).empty()) {
    throw claims_an_id(probes.file());
  }
  const Gallery gallery(scheme, server, store::Access::read);
  gallery.require_key(probes.file());
  const std::vector<ShardEntry> shards = current_shards(server, gallery);
  Json details = answer_details(gallery, probes);
  details["shards"] = shards.size();

  answer_probe(server, probes, lifetime_of(call), {}, [&](const store::Stamp& stamp) {
    MemorySink plan_bytes;
    MessageWriter plan = server.start_message(plan_bytes, "search-plan", details);
    write_plan(plan, server, shards, server.peer("provider"));
    write_stamp(plan, stamp.renewed());
    plan.finish();
    MessageWriter out = server.start_message(call.output(), "job", std::move(details));
    out.chunk(plan_bytes.view());
    const Seed seed = random::fresh_seed();
    for (const ShardEntry& shard : shards) {
      out.sealed_chunk(shard.identity, seed);
    }
    const PublicIdentity reader = job_reader(seed).public_part();
    for (std::size_t chunk = 1; chunk + 1 < probes.chunks().size(); ++chunk) {
      out.sealed_chunk(reader, probes.unseal(chunk, server.identity()));
    }
    out.finish();
  });
}

// Nothing here is random, so a job that is run again gives the same bytes.
void shard_evaluate(Call& call) {
  const Scheme scheme(call.params(parameters_from_json));
  Shard shard(call, scheme.layout.block_size);
  const Job job(call, shard);
  const Message& message = job.message();
  const store::Stamp stamp = stamp_of(job.plan().message());
  const std::chrono::seconds lifetime = lifetime_of(call);
  at_place(message.file().name(), [&] { stamp.require_young(lifetime); });
  const std::size_t first_probe = 1 + job.plan().shards().size();
  if (message.chunks().size() <= first_probe) {
    message.file().damaged("it holds no probe");
  }
  const SecretBytes sealed = message.unseal(1 + shard.number(), shard.party().identity());
  Seed seed;
  ByteReader(sealed, message.file().name()).fill(seed);

  const BlockSearch search(scheme, search_keys_of(scheme, shard.party(), shard.key_name()),
                           shard.blocks(), shard.opener());
  MessageWriter out = job.start_answer(call, Json::object());
  write_indicators(out, scheme, search, message, first_probe, message.chunks().size() - first_probe,
                   job_reader(seed));
  write_stamp(out, stamp);
  out.finish();
}

}  // namespace fetool::grote
