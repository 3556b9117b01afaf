#include "core/protocols/monchi/messages.hpp"

#include "core/math/ring/packing.hpp"
#include "core/protocol/site.hpp"
#include "core/protocol/tuning.hpp"
#include "core/protocols/monchi/epochs.hpp"
#include "core/random/stream.hpp"

namespace fetool::monchi {
namespace {

// The low `bits` bits of each of `count` values.
void packed_values(Chunk& chunk, Shares& values, std::size_t count, unsigned bits) {
  const std::size_t size = ring::packed_size(count, ~0U >> (32 - bits));
  const std::size_t padded = round_up(count, kernels::lane_group);
  chunk.either(
      [&](ByteWriter& out) {
        values.resize(padded, 0);
        kernels::active().pack(out.extend(size).data(), values.data(), padded, bits);
      },
      [&](ByteReader& in) {
        const ByteView packed = in.raw(size);
        values.resize(padded);
        kernels::active().unpack(values.data(), packed.data(), padded, bits);
      });
  values.resize(count);
}

// Of a search that one message can hold, which the whole of one over shards need not be.
void bounded_details(Wire& wire, Search& search) {
  search.details(wire);
  wire.require(search.templates <= most_comparisons / search.probes, "it has too many comparisons");
}

void tile_fields(Wire& wire, Tile& tile) {
  constexpr std::uint64_t most_in_tile = 1024;
  std::uint64_t count = tile.scores.size();
  wire.chunk([&](Chunk& chunk) {
    chunk.number(tile.probes).number(count);
    chunk.require(tile.probes <= most_in_tile && count <= most_in_tile, "a tile is too large");
  });
  tile.scores.resize(count);
  const bgv::Context& context = scheme_of(wire.party()).context;
  wire.chunks(count, [&](std::size_t index, Chunk& chunk) {
    chunk.either([&](ByteWriter& out) { bgv::write_scores(out, context, tile.scores[index]); },
                 [&](ByteReader& in) { bgv::read_scores(in, context, tile.scores[index]); });
  });
}

bool is_from_first_holder(const Wire& wire) {
  return wire.sender().role == holder_roles[0];
}

}  // namespace

const Scheme& scheme_of(const Party& party) {
  return party.site().common<Scheme>();
}

std::size_t Ciphertexts::chunks(const Wire& wire) {
  return bgv::Slabs(scheme_of(wire.party()).context).count;
}

void Ciphertexts::fields(Wire& wire) {
  if (!bundle) {
    bundle.emplace(scheme_of(wire.party()).context);
  }
  wire.chunks(bundle->slabs().count, [&](std::size_t slab, Chunk& chunk) {
    chunk.either([&](ByteWriter& out) { bundle->write_slab(out, slab); },
                 [&](ByteReader& in) { bundle->read_slab(in, slab); });
  });
}

void ciphertexts_field(Wire& wire, Lazy<Ciphertexts>& pieces) {
  wire.each(pieces, [](Wire& part, Ciphertexts& piece) { piece.fields(part); });
}

void Search::details(Wire& wire) {
  wire.detail("search", name);
  wire.detail("gate", gate);
  wire.detail("probes", probes, 1, most_comparisons);
  wire.detail("templates", templates, 0, identification::most_shards * most_comparisons / probes);
  wire.detail("first_key", first_key, 0, most_key_number);
  wire.detail("shard", shard, 0, identification::most_shards - 1);
  tuning_detail(wire, tuning);
}

Search part_of(const SearchPlan& plan, std::size_t shard) {
  Search part = plan.search;
  part.templates = 0;
  for (const identification::ShardEntry& entry : std::span(plan.list.shards).first(shard + 1)) {
    if (entry.templates > most_comparisons / part.probes) {
      throw bad_input("damaged: a shard has too many templates");
    }
    part.first_key = part.keys().end;
    part.templates = entry.templates;
  }
  part.shard = shard;
  return part;
}

void Job::fields(Wire& wire) {
  head.fields(wire);
  wire.require(wire.chunks_left() == head.search.probes * Ciphertexts::chunks(wire),
               "its probes do not fit its plan");
  ciphertexts_field(wire, queries);
}

void Roster::fields(Wire& wire) {
  bounded_details(wire, search);
  wire.sealed(search.gate, [&](Chunk& chunk) { identification::id_lines(chunk, *ids); });
  stamp_field(wire, stamp);
}

void Searched::fields(Wire& wire, const Search& search) {
  if (search.shard) {
    head.fields(wire);
  } else {
    wire.enclosed(roster);
  }
}

void Scores::fields(Wire& wire) {
  bounded_details(wire, search);
  wire.detail("key", key);
  if (search.shard) {
    identification::signer_detail(wire);
  }
  searched.fields(wire, search);
  if (search.shard && wire.reading()) {
    const auto plan = searched.head.open<Search>(wire.party(), *search.shard);
    wire.vouch(plan->list.shards[*search.shard].identity.verifying_key);
    if (search != part_of(*plan, *search.shard)) {
      throw bad_input("{}: asks for other one-time keys than the server gave it", wire.name());
    }
    whole = plan->search;
  }
  wire.each(tiles.pieces, tile_fields);
}

void Masked::fields(Chunk& chunk, const Scheme& scheme, const Search& search) {
  packed_values(chunk.array(scores).array(deals), values, search.comparisons(), scheme.gate.bits());
}

void MaskedShare::fields(Wire& wire) {
  bounded_details(wire, search);
  wire.later(masked, [&](std::shared_ptr<Masked>& known) {
    known = known ? known : std::make_shared<Masked>();
    wire.chunk([&](Chunk& chunk) { known->fields(chunk, scheme_of(wire.party()), search); });
  });
  if (is_from_first_holder(wire)) {
    searched.fields(wire, search);
  }
}

void Decisions::fields(Chunk& chunk, const Search& search) {
  packed_values(chunk.array(compared), bits, search.comparisons(), 1);
}

void DecisionShare::fields(Wire& wire) {
  bounded_details(wire, search);
  wire.sealed(search.gate, [&](Chunk& chunk) { decisions.fields(chunk, search); });
  if (is_from_first_holder(wire)) {
    searched.fields(wire, search);
  }
}

void epochs_detail(Wire& wire, store::Epochs& epochs) {
  if (epochs.empty() && !wire.has_detail("epochs")) {
    return;
  }
  std::string text = to_text(epochs);
  wire.detail("epochs", text);
  const auto named = epochs_from_text(text);
  wire.require(named.has_value(), "its epochs are not the holders'");
  epochs = named.value_or(epochs);
}

Seed Pool::piece_seed(const Seed& seed, std::uint64_t piece) {
  Seed own;
  random::Stream(seed, 0, piece).fill(own);
  return own;
}

void Pool::fields(Wire& wire) {
  wire.detail("deal", deal.name);
  wire.detail("serial", deal.serial, 0, most_key_number);
  wire.detail("first_key", first_key, 0, most_key_number);
  wire.detail("keys", count, 0, most_keys_dealt);
  wire.detail("searches", searches, 0, most_keys_dealt);
  epochs_detail(wire, epochs);
  for (const unsigned holder : {0, 1}) {
    wire.sealed_for_one(holder_roles[holder], [&](Chunk& chunk) { chunk.array(seeds[holder]); });
  }
  wire.require(wire.chunks_left() == divide_up(count, keys_per_piece),
               "its pieces do not fit its keys");
  wire.each(corrections, [](Wire& part, ByteView& piece) { part.in_place(piece); });
}

}  // namespace fetool::monchi
