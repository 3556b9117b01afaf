#include "core/protocols/trio/messages.hpp"

#include "core/protocol/identification/messages.hpp"
#include "core/protocol/identification/search_plan.hpp"
#include "core/protocol/site.hpp"
#include "core/protocols/trio/server.hpp"
#include "core/schemes/fss/sign_gate.hpp"

namespace fetool::trio {
namespace {

void share_fields(Chunk& chunk, Shared& shared, std::size_t server, std::size_t count) {
  if (server == server_c) {
    chunk.array(shared.seed);
  } else {
    chunk.array(shared.words[server], count);
  }
}

void stamp_numbers(Chunk& chunk, store::Stamp& stamp) {
  chunk.number(stamp.made).number(stamp.number).array(stamp.tag);
  chunk.require(stamp.number >= 0 && stamp.number <= INT64_MAX / 2, "its stamp is impossible");
}

void count_detail(Wire& wire, std::int64_t& probes) {
  wire.detail("probes", probes, 1,
              static_cast<std::int64_t>(settings_of(wire.party()).most_probes()));
}

void shard_details(Wire& wire, std::int64_t& shards, std::optional<std::int64_t>& shard) {
  wire.detail("shards", shards, 0, identification::most_shards);
  wire.detail("shard", shard, 0, shards - 1);
}

}  // namespace

const Settings& settings_of(const Party& party) {
  return party.site().common<Settings>();
}

void Address::boxes(Wire& wire, const std::function<void(std::size_t, Chunk&)>& fields) const {
  std::optional<Identity> own;
  if (wire.reading()) {
    own = dynamic_cast<Server&>(wire.party()).opener(key, wire.name(), wire.sender().name);
  }
  for (std::size_t server = 0; server < server_count; ++server) {
    const bool is_own = own && server_of(wire.party().role()) == server;
    wire.sealed(box_reader(server, sealing[server]), is_own ? &*own : nullptr,
                [&](Chunk& chunk) { fields(server, chunk); });
  }
}

void Enrolment::fields(Wire& wire) {
  wire.detail("key", address.key);
  wire.detail("made", made, 0, (std::int64_t{1} << 48) - 1);
  address.boxes(
      wire, [&](std::size_t, Chunk& chunk) { identification::id_lines(chunk.array(name), ids); });
  wire.require(!ids.empty() && ids.size() <= UINT32_MAX, "it has nobody to enrol");
  wire.each(batches, [to = address](Wire& part, Batch& batch) {
    const std::size_t row_words = settings_of(part.party()).encoding.row_words();
    to.boxes(part, [&](std::size_t server, Chunk& chunk) {
      chunk.number(batch.rows)
          .require(batch.rows <= store::rows_per_share_block(row_words), "a batch is too large");
      share_fields(chunk, batch.shares, server, batch.rows * row_words);
    });
  });
}

void Removal::fields(Wire& wire) {
  for (const std::string_view server : server_roles) {
    wire.sealed_for_one(server, [&](Chunk& chunk) { identification::id_lines(chunk, ids); });
  }
}

void Probe::fields(Wire& wire) {
  wire.detail("key", address.key);
  count_detail(wire, count);
  const std::size_t words = count * settings_of(wire.party()).encoding.probe_words();
  address.boxes(wire, [&](std::size_t server, Chunk& chunk) {
    claim_field(chunk.array(name), id);
    chunk.require(id.size() <= store::longest_id, "its id is too long");
    share_fields(chunk, bits, server, words);
  });
  stamp_field(wire, stamp);
}

void Search::list(Chunk& chunk) {
  stamp_numbers(chunk.array(request).array(roster).array(rule).array(sid), stamp);
  chunk.number(is_claim).number(people).number(id_words).number(slicing.rows);
  chunk.each(slicing.gate_bits, [&](std::uint32_t& bits) {
    chunk.number(bits).require(bits >= fss::SignGate::least_bits && bits <= most_test_bits,
                               "a test is impossible");
  });
  chunk.require(id_words <= HitTable::most_id_words && slicing.rows <= std::size_t{1} << 40,
                "its gallery is impossible");
}

void Search::fields(Wire& wire) {
  auto probes = static_cast<std::int64_t>(slicing.probes);
  wire.detail("gate", device);
  wire.detail("key", key);
  count_detail(wire, probes);
  shard_details(wire, shards, shard);
  wire.chunk([&](Chunk& chunk) { list(chunk); });
  const Encoding& encoding = settings_of(wire.party()).encoding;
  slicing.probes = probes;
  slicing.rotations = encoding.rotations();
  wire.require(slicing.gate_bits.size() == (encoding.kind().is_iris() ? 2 : 1),
               "its tests are not the setup's");
}

SecretBytes Search::bytes() const {
  ByteWriter out;
  Chunk chunk(
      out.text(device).text(key).number(slicing.probes).number(shards).number(shard.value_or(-1)));
  Search(*this).list(chunk);
  return out.take();
}

Search Search::part(std::size_t number, std::size_t rows) const {
  Search one = *this;
  one.shard = number;
  one.slicing.rows = rows;
  return one;
}

Keys Search::keys_from(const Keys& lasting) const {
  return lasting.for_search(digest_of({label("fetool trio part"), bytes()}));
}

void Plan::fields(Wire& wire) {
  search.fields(wire);
  wire.chunk([&](Chunk& chunk) {
    chunk.each(tests, [&](Test& test) {
      chunk.number(test.first).number(test.second).number(test.offset).number(test.bits);
      chunk.number(test.compared_bits).require(test.bits <= most_test_bits, "a test is impossible");
    });
  });
  wire.chunk([&](Chunk& chunk) {
    const auto write = [&](ByteWriter& out) {
      for (const identification::ShardEntry& shard : shards) {
        shard.write(out);
      }
    };
    chunk.either(write, [&](ByteReader& in) { shards = identification::read_shard_entries(in); });
  });
  wire.require(std::ssize(shards) == search.shards &&
                   std::ranges::equal(tests, search.slicing.gate_bits, {}, &Test::compared_bits),
               "its parts do not fit together");
}

void Job::fields(Wire& wire) {
  std::int64_t shards = std::ssize(readers);
  wire.detail("shards", shards, 1, identification::most_shards);
  wire.enclosed(plan);
  readers.resize(shards);
  keys.resize(shards);
  // Before a box is tried, so that a shard that is stale is told so.
  const Identity* own = nullptr;
  if (wire.reading()) {
    dynamic_cast<Shard&>(wire.party()).require_listed(*plan.open<Plan>(wire.party()), wire.name());
    own = &wire.party().identity();
  }
  for (std::size_t shard = 0; shard < keys.size(); ++shard) {
    const bool is_own = identification::shard_name(shard) == wire.party().name();
    wire.sealed(readers[shard], is_own ? own : nullptr, [&](Chunk& chunk) {
      for (Seed& key : keys[shard].with) {
        chunk.array(key);
      }
      chunk.array(probe_key);
    });
  }
  wire.chunk([&](Chunk& chunk) { chunk.rest(sealed_probes); });
}

void Evaluation::fields(Wire& wire) {
  const bool is_from_shard = wire.sender().role == shard_role;
  if (is_from_shard) {
    identification::signer_detail(wire);
  }
  search.fields(wire);
  wire.require(is_from_shard == search.shard.has_value() && is_from_shard == (search.shards > 0),
               "it is not its sender's part of the search");
  if (is_from_shard) {
    wire.enclosed(plan);
  }
  if (wire.reading() && is_from_shard) {
    const auto vouched = plan.open<Plan>(wire.party());
    const std::size_t number = search.shard.value();
    wire.require(number < vouched->shards.size() &&
                     vouched->search.part(number, vouched->shards[number].templates).bytes() ==
                         search.bytes(),
                 "it is not the search that its plan describes");
    wire.vouch(vouched->shards[number].identity.verifying_key);
    server = server_of(vouched.sender().role);
  } else if (wire.reading()) {
    server = server_of(wire.sender().role);
  }
  const std::size_t words =
      search.slicing.probes * settings_of(wire.party()).encoding.check_words();
  wire.chunk([&](Chunk& chunk) { chunk.array(checks, words); });
  wire.require(wire.chunks_left() == search.slicing.slices(), "its slices do not fit its search");
  wire.each_chunk(pieces, [](Chunk& chunk, Piece& piece) {
    sized_array(chunk, piece.slice.words);
    sized_array(chunk, piece.slice.corrections);
    sized_array(chunk, piece.slice.triples);
    sized_array(chunk, piece.ids);
  });
}

void Opening::fields(Wire& wire) {
  search.fields(wire);
  server = server_of(wire.sender().role);
  const Slicing& slicing = search.slicing;
  wire.require(wire.chunks_left() == slicing.slices(), "its slices do not fit its search");
  wire.later(pieces, [&](std::shared_ptr<std::vector<Piece>>& all) {
    all = all ? all : std::make_shared<std::vector<Piece>>(slicing.slices());
    wire.chunks(all->size(), [&](std::size_t slice, Chunk& chunk) {
      Piece& piece = (*all)[slice];
      sized_array(chunk.array(piece.bits, 2 * slicing.bit_bytes_in(slice)), piece.passed_on);
      chunk.require(server == server_a || piece.passed_on.size() == slicing.bit_bytes_in(slice),
                    "its triples do not fit its search");
    });
  });
}

void Answer::fields(Wire& wire) {
  wire.detail("gate", device);
  count_detail(wire, probes);
  shard_details(wire, shards, shard);
  wire.require(shard.has_value() == (shards > 0), "it names no shard");
  wire.later(tables, [&](Tables& known) {
    wire.sealed_repeatably(device, [&](Chunk& chunk) {
      stamp_numbers(chunk.array(head.label), head.stamp);
      chunk.number(head.is_claim).number(head.people).number(head.id_words).number(known.salt);
      sized_array(chunk, known.cells);
      chunk.require(head.id_words <= HitTable::most_id_words &&
                        known.cells.size() == probes * HitTable::words_for(head.id_words),
                    "its tables do not fit its probes");
    });
  });
}

}  // namespace fetool::trio
