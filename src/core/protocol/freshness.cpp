#include "core/protocol/freshness.hpp"

#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/protocol/site.hpp"

namespace fetool {
namespace {

void stamp_fields(Chunk& chunk, store::Stamp& stamp) {
  chunk.number(stamp.made).number(stamp.number).array(stamp.tag);
  chunk.require(stamp.number >= 0 && stamp.number <= INT64_MAX / 2, "its stamp is impossible");
}

}  // namespace

Lifetime Lifetime::of(const Json& params) {
  return {std::chrono::seconds(params.contains("message_seconds")
                                   ? integer_field(params, "message_seconds", 1, most_seconds)
                                   : usual_seconds)};
}

void stamp_field(Wire& wire, Later<store::Stamp>& stamp) {
  // monchi's messages of release 0.2.0 have this name in place of a stamp.
  if (wire.has_detail("request")) {
    throw refusal("{}: has expired: it does not say when it was made", wire.name())
        .with_hint("encrypt the probe again, with this release at every party");
  }
  wire.later(stamp, [&](store::Stamp& known) {
    wire.chunk([&](Chunk& chunk) { stamp_fields(chunk, known); });
  });
}

store::Tag tag_of_probe(FileReader& probe) {
  if (probe.header().details.contains("query")) {
    store::Tag tag{};
    if (!from_hex(text_detail(probe, "query"), tag)) {
      probe.damaged("its query is not a tag");
    }
    return tag;
  }
  const HeldChunks chunks = probe.hold_chunks();
  ByteReader in = chunks.fields(chunks.size() - 2);  // The signature follows it.
  Chunk chunk(in);
  store::Stamp stamp;
  stamp_fields(chunk, stamp);
  in.expect_end();
  return stamp.tag;
}

Later<store::Stamp> new_stamp(Party& device) {
  return once([&device] {
    if (device.site().together()) {
      return store::Stamp();
    }
    store::Transaction transaction(device.database());
    const store::Stamp stamp = store::Freshness(device.database()).issue(device.name());
    transaction.commit();
    device.probe_tag = stamp.tag;
    return stamp;
  });
}

Later<store::Stamp> answer_stamp(const store::Stamp& probe) {
  return once([probe] { return probe.renewed(); });
}

void take_probe(Party& server, const ProbeCount& count, const store::Stamp& stamp,
                const std::string& name, Lifetime lifetime, const ProbeCost& cost) {
  const std::string& device = count.device;
  // The wait for a lock, and the search, can be long, and the device be revoked meanwhile.
  const auto still_listed = [&server, device, name] {
    at_place(name, [&] { server.peer(device); });
  };
  still_listed();
  if (server.site().together()) {
    return;
  }
  const store::Database& database = server.database();
  store::Transaction taking(database);
  const store::Log log(database);
  at_place(name, [&] {
    store::Freshness(database, log.time()).take(device, stamp, lifetime.seconds);
    count.spend(server, log.time());
  });
  cost.spend();
  const std::int64_t entry =
      log.add({"probe", device, count.claimed_id.empty() ? "search" : "claim", count.probes,
               count.claimed_id});
  taking.commit();

  server.site().run().when_made(still_listed);
  server.site().run().if_failed([&server, count, stamp, cost, log, entry] {
    store::Transaction returning(server.database());
    store::Freshness(server.database()).give_back(count.device, stamp);
    count.refund(server, log.time());
    log.withdraw(entry);
    cost.refund();
    returning.commit();
  });
}

void take_answer(Party& decider, const std::string& device, const store::Stamp& stamp,
                 const std::string& name, Lifetime lifetime, const Awaited& awaited,
                 const Decided& decided) {
  const auto record = [&](const store::Log& log) {
    log.forget(decided.departed);
    log_decisions(log, device, decided.verdicts, decided.claimed_id);
  };
  if (decider.site().together()) {
    log_alone(decider, record);
    return;
  }
  if (awaited.probe && *awaited.probe != stamp.tag) {
    throw refusal("{}: answers another probe than the one that is awaited", name);
  }
  store::Transaction transaction(decider.database());
  const store::Log log(decider.database());
  const store::Freshness freshness(decider.database(), log.time());
  at_place(name, [&] {
    if (device == decider.name()) {
      freshness.take_own(device, stamp, lifetime.seconds);
    } else {
      freshness.take(device, stamp, lifetime.seconds);
    }
  });
  if (!awaited.probe && !freshness.is_newest(device, stamp)) {
    throw refusal("{}: is stale: {} has made a newer probe than the one that it answers", name,
                  device)
        .with_remedy(Remedy::name_probe);
  }
  record(log);
  transaction.commit();
}

}  // namespace fetool
