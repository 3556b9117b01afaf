#include "core/workflows/parties/stamps.hpp"

namespace fetool {
namespace {

store::Stamp read_stamp(const FileReader& file, const HeldChunks& chunks, std::size_t index) {
  // monchi's messages of release 0.2.0 have this name in place of a stamp.
  if (file.header().details.contains("request")) {
    throw refusal("{}: has expired: it does not say when it was made", file.name())
        .with_hint("encrypt the probe again, with this release at every party");
  }
  ByteReader in = chunks.fields(index);
  store::Stamp stamp{in.number<std::int64_t>(), in.number<std::int64_t>()};
  in.fill(stamp.tag);
  in.expect_end();
  if (stamp.number < 0 || stamp.number > INT64_MAX / 2) {
    in.damaged("its stamp is impossible");
  }
  return stamp;
}

}  // namespace

std::chrono::seconds lifetime_of(const Call& call) {
  const std::int64_t usual = call.params([](const Json& params) {
    return params.contains("message_seconds")
               ? integer_field(params, "message_seconds", 1, most_lifetime)
               : default_lifetime;
  });
  return std::chrono::seconds(
      call.options.integer(lifetime_option.name, 1, most_lifetime).value_or(usual));
}

void write_stamp(ChunkWriter& out, const store::Stamp& stamp) {
  out.chunk(ByteWriter().number(stamp.made).number(stamp.number).raw(stamp.tag).view());
}

store::Stamp stamp_of(const Message& message) {
  return read_stamp(message.file(), message.chunks(), message.chunks().size() - 1);
}

void stamp_probe(ChunkWriter& out, Party& gate) {
  store::Transaction transaction(gate.database());
  write_stamp(out, store::Freshness(gate.database()).issue(gate.name()));
  transaction.commit();
}

void answer_probe(Party& server, const Message& probe, std::chrono::seconds lifetime,
                  const ProbeCost& cost, const std::function<void(const store::Stamp&)>& answer) {
  const store::Stamp stamp = stamp_of(probe);
  const std::string& gate = probe.sender().name;
  const store::Database& database = server.database();
  store::Transaction taking(database);
  const store::Freshness freshness(database);
  at_place(probe.file().name(), [&] { freshness.take(gate, stamp, lifetime); });
  cost.spend();
  taking.commit();
  try {
    answer(stamp);
    // A search can take long, and its gate be revoked meanwhile.
    at_place(probe.file().name(), [&] { server.peer(gate); });
  } catch (...) {
    store::Transaction returning(database);
    freshness.give_back(gate, stamp);
    cost.refund();
    returning.commit();
    throw;
  }
}

Awaited awaited_by(const Call& call) {
  Awaited awaited{lifetime_of(call)};
  if (call.options.has(probe_option.name)) {
    // It is the caller's own word, so its signature, which follows the stamp, is not checked.
    FileReader file = call.open_option(probe_option.name, "probe");
    const HeldChunks chunks = file.hold_chunks();
    awaited.probe = read_stamp(file, chunks, chunks.size() - 2).tag;
  }
  return awaited;
}

void take_answer(Party& decider, const std::string& gate, const store::Stamp& stamp,
                 const Awaited& awaited, const std::string& file) {
  if (awaited.probe && *awaited.probe != stamp.tag) {
    throw refusal("{}: answers another probe than the one that --probe names", file);
  }
  store::Transaction transaction(decider.database());
  const store::Freshness freshness(decider.database());
  at_place(file, [&] {
    if (gate == decider.name()) {
      freshness.take_own(gate, stamp, awaited.lifetime);
    } else {
      freshness.take(gate, stamp, awaited.lifetime);
    }
  });
  if (!awaited.probe && !freshness.is_newest(gate, stamp)) {
    throw refusal("{}: is stale: {} has made a newer probe than the one that it answers", file,
                  gate)
        .with_hint("where searches overlap, --probe FILE names the probe that is awaited");
  }
  transaction.commit();
}

}  // namespace fetool
