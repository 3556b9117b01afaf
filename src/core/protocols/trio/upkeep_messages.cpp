#include "core/protocols/trio/upkeep_messages.hpp"

#include "core/base/text.hpp"
#include "core/protocols/trio/server.hpp"

namespace fetool::trio {

void Attempt::fields(Wire& wire) {
  wire.detail("attempt", name);
  wire.detail("old_key", old_key);
  wire.chunk([&](Chunk& chunk) { chunk.array(roster); });
  const auto generation = [&](const std::string& key) {
    return at_place(wire.name(), [&] { return identification::generation_of(key); });
  };
  wire.require(!wire.reading() || (generation(old_key) >= 1 && generation(old_key) < INT32_MAX &&
                                   generation(name) == generation(old_key) + 1),
               "its keys do not follow one another");
}

void RekeyingStart::fields(Wire& wire) {
  attempt.fields(wire);
  wire.chunk([&](Chunk& chunk) { sized_array(chunk, last_update); });
}

void KeyOffer::fields(Wire& wire) {
  attempt.fields(wire);
  wire.chunk([&](Chunk& chunk) { keys.fields(chunk); });
}

void KeyUpdate::fields(Wire& wire) {
  attempt.fields(wire);
  wire.chunk(
      [&](Chunk& chunk) { keys.fields(chunk.array(hidden_slopes[0]).array(hidden_slopes[1])); });
  for (Envelope& offer : offers) {
    wire.enclosed(offer);
  }
}

Agreement::Agreement(const KeyUpdate& update, Party& reader) : keys{update.keys} {
  for (const std::size_t server : {server_b, server_c}) {
    const auto offer = update.offers[server - 1].open<KeyOffer>(reader);
    if (offer.sender().role != server_roles[server] || offer->attempt != update.attempt) {
      throw bad_input("{}: does not have the offer of {} for this re-keying", offer.name(),
                      server_roles[server]);
    }
    keys[server] = offer->keys;
  }
  const Attempt& attempt = update.attempt;
  transcript = digest_of({label("fetool trio re-keying"), bytes_of(reader.setup().id),
                          bytes_of(attempt.name), bytes_of(attempt.old_key), attempt.roster,
                          bytes_of(keys)});
  name = fmt::format("{}-{}", identification::generation_of(attempt.name),
                     to_hex(ByteView(transcript).first(16)));
}

SealingKeys Agreement::sealing_keys() const {
  return {keys[server_a].sealing, keys[server_b].sealing, keys[server_c].sealing};
}

// All of it is sealed, since the other survivor knows the pad on its terms.
void RepairPart::fields(Wire& wire) {
  wire.detail("for", server);
  wire.detail("key", key);
  wire.chunk([&](Chunk& chunk) { chunk.array(sealing); });
  std::optional<Identity> own;
  if (wire.reading()) {
    own = dynamic_cast<Server&>(wire.party()).repair_opener(*this, wire.name());
  }
  const auto box = [own, reader = box_reader(server_of(server), sealing)](
                       Wire& part, const Wire::Fields& fields) {
    part.sealed(reader, own ? &*own : nullptr, fields);
  };
  box(wire, [&](Chunk& chunk) {
    chunk.array(roster).number(people).text(tuning).require(people >= 0, "its count is negative");
    chunk.each(enrolments, [&](std::string& name) { chunk.text(name); });
  });
  wire.each(terms, [box](Wire& part, store::ShareRows& rows) {
    box(part, [&](Chunk& chunk) {
      sized_array(chunk, rows.keys);
      sized_array(chunk, rows.ids);
      sized_array(chunk, rows.words);
    });
  });
}

}  // namespace fetool::trio
