#include "core/protocols/shade/messages.hpp"

#include "core/format/stored_secret.hpp"
#include "core/protocol/site.hpp"

namespace fetool::shade {
namespace {

// An offer goes in chunks of this many words, which threads can check side by side.
constexpr std::size_t chunk_words = std::size_t{1} << 15;

std::size_t record_size(const Table& table) {
  return sizeof(VerifyingKey) + 8 * (table.cell_words + table.tag_count + table.alpha_count);
}

void memo_fields(Chunk chunk, Memo& memo, std::size_t choices) {
  for (Seed& key : memo.keys) {
    chunk.array(key);
  }
  chunk.array(memo.choices, choices);
}

void part_fields(Wire& wire, Response::Part& part) {
  wire.chunk([&](Chunk& chunk) { chunk.array(part.sample); });
  const std::size_t words = offer_words(scheme_of(wire.party()).table());
  part.offer.resize(words);
  wire.chunks(divide_up(words, chunk_words), [&](std::size_t index, Chunk& chunk) {
    const std::size_t first = index * chunk_words;
    WordSpan piece = WordSpan(part.offer).subspan(first, std::min(chunk_words, words - first));
    chunk.array(piece);
  });
}

}  // namespace

const Scheme& scheme_of(const Party& party) {
  return party.site().common<Scheme>();
}

Digest context_of(const Party& party, const store::Tag& challenge) {
  return digest_of({label("fetool shade login"), bytes_of(party.setup().id), challenge});
}

void Record::fields(Chunk& chunk, const Table& table) {
  chunk.array(token_key)
      .array(share.cells, table.cell_words)
      .array(share.tags, table.tag_count)
      .array(share.alpha, table.alpha_count);
  chunk.require(are_residues(share.tags) && are_residues(share.alpha), "a residue is out of range");
}

Record Record::from_bytes(const Table& table, ByteView bytes, const std::string& name) {
  ByteReader in(bytes, name);
  Chunk chunk(in);
  Record record;
  record.fields(chunk, table);
  in.expect_end();
  return record;
}

SecretBytes Record::to_bytes(const Table& table) {
  ByteWriter out;
  Chunk chunk(out);
  fields(chunk, table);
  return out.take();
}

void Person::fields(Wire& wire) {
  wire.sealed(server_role, [&](Chunk& chunk) {
    login::id_field(chunk, id);
    chunk.array(enrolment).array(tag).rest(record);
  });
  if (wire.reading()) {
    Record::from_bytes(scheme_of(wire.party()).table(), record, wire.name());
  }
}

void Challenge::fields(Wire& wire) {
  wire.chunk([&](Chunk& chunk) { chunk.array(tag).array(enrolment).array(opening); });
}

Bytes Memo::encrypt(const Seed& key, const Digest& request) {
  ByteWriter out;
  memo_fields(Chunk(out), *this, choices.size());
  return encrypt_stored(out.view(), request, key);
}

std::optional<Memo> Memo::decrypt(const Table& table, ByteView bytes, const Seed& key,
                                  const Digest& request) {
  const auto plain = decrypt_stored(bytes, request, key);
  if (!plain) {
    return std::nullopt;
  }
  ByteReader in(*plain, "the device's memo");
  Memo memo;
  memo_fields(Chunk(in), memo, table.plan.choices);
  return memo;
}

std::size_t Memo::encrypted_size(const Table& table) {
  return ot::base_count * sizeof(Seed) + table.plan.choices * sizeof(std::uint32_t) +
         stored_overhead;
}

void Probe::fields(Wire& wire) {
  const Table& table = scheme_of(wire.party()).table();
  const auto signed_fields = [&](Chunk& chunk) {
    chunk.array(challenge)
        .array(request.answer)
        .array(request.matrix, ot::Request::matrix_blocks(table.plan.blocks))
        .number(request.choice_hash.low)
        .number(request.choice_hash.high)
        .array(request.column_hashes)
        .array(memo, Memo::encrypted_size(table));
    chunk.require(ot::is_proper(request.answer), "it has an impossible point");
  };
  wire.sealed(server_role, [&](Chunk& chunk) {
    token.fields(wire, chunk, "fetool shade probe", signed_fields);
  });
}

void Response::fields(Wire& wire) {
  wire.chunk([&](Chunk& chunk) {
    chunk.array(challenge).array(enrolment).array(request).array(
        memo, Memo::encrypted_size(scheme_of(wire.party()).table()));
  });
  wire.require(wire.chunks_left() > 0, "a chunk is missing");
  wire.each(parts, part_fields);
}

void Sums::fields(Wire& wire) {
  const std::size_t words = scheme_of(wire.party()).table().format.words();
  const auto signed_fields = [&](Chunk& chunk) {
    chunk.array(challenge).array(request).each(masked,
                                               [&](Words& row) { chunk.array(row, words); });
  };
  wire.sealed(server_role, [&](Chunk& chunk) {
    token.fields(wire, chunk, "fetool shade share", signed_fields);
  });
}

Json predict_sizes(const Setup& setup, const Table& table) {
  constexpr std::uint64_t id = 16;
  constexpr std::uint64_t tag = sizeof(store::Tag);
  constexpr std::uint64_t sealing = 80;
  constexpr ChunkRun signature{sizeof(Signature)};
  constexpr std::uint64_t from_token = sealing + sizeof(Signature) + tag;
  const auto message = [&](const char* kind, std::initializer_list<ChunkRun> chunks) {
    return predict_file_size({kind, setup, {{"sender", "client"}}}, chunks);
  };
  const std::uint64_t memo = Memo::encrypted_size(table);
  const std::uint64_t request =
      sizeof(ot::Point) +
      sizeof(ot::Block) * (ot::Request::matrix_blocks(table.plan.blocks) + 1 + ot::base_count);
  const std::uint64_t whole_chunks = (offer_words(table) - 1) / chunk_words;
  return {{"token", predict_file_size({"token", setup}, {{tag + sizeof(Seed)}})},
          {"enrolment",
           message("enrolment", {{sealing + id + 2 * tag + record_size(table)}, signature})},
          {"challenge", message("challenge", {{2 * tag + sizeof(ot::Opening)}, signature})},
          {"probe", message("probe", {{from_token + request + memo}, signature})},
          {"response", message("response", {{2 * tag + sizeof(Digest) + memo},
                                            {tag},
                                            {8 * chunk_words, whole_chunks},
                                            {8 * (offer_words(table) - whole_chunks * chunk_words)},
                                            signature})},
          {"share", message("share", {{from_token + sizeof(Digest) + 8 * table.format.words()},
                                      signature})}};
}

}  // namespace fetool::shade
