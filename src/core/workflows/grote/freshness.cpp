#include "core/workflows/grote/freshness.hpp"

#include "core/random/system.hpp"

namespace fetool::grote {
namespace {

struct Stamp {
  std::int64_t time;    // In seconds since 1970.
  std::int64_t number;  // Of an answer.
  std::array<std::uint8_t, 16> name;
};

void write_stamp(ChunkWriter& out, std::int64_t number) {
  decltype(Stamp::name) name{};
  random::system_bytes(name);
  out.chunk(
      ByteWriter().number(store::time_in<std::chrono::seconds>()).number(number).raw(name).view());
}

Stamp stamp_of(const Message& message) {
  ByteReader in = message.chunks().fields(message.chunks().size() - 1);
  Stamp stamp{in.number<std::int64_t>(), in.number<std::int64_t>(), {}};
  in.fill(stamp.name);
  in.expect_end();
  return stamp;
}

}  // namespace

void require_recent(const Message& message) {
  const std::int64_t lifetime = integer_field(message.header().setup.params, "message_seconds", 1,
                                              store::most_message_seconds);
  store::require_made_within(stamp_of(message).time, lifetime, message.file().name());
}

void stamp_time(ChunkWriter& out) {
  write_stamp(out, 0);
}

void stamp_answer(ChunkWriter& out, Party& server, const Message& probe) {
  const Stamp stamp = stamp_of(probe);
  store::Requests requests(server.database());
  server.peer(probe.sender().name);  // A search can take long, and the gate be revoked meanwhile.
  write_stamp(out, requests.number_probe(stamp.name, probe.file().name()));
}

void use_up_answer(Party& provider, const Message& answer, const std::string& gate) {
  store::Requests(provider.database())
      .take_answer(gate, stamp_of(answer).number, answer.file().name());
}

}  // namespace fetool::grote
