#include "core/protocols/grote/messages.hpp"

#include "core/base/remedy.hpp"
#include "core/protocol/site.hpp"
#include "core/protocol/tuning.hpp"
#include "core/protocols/grote/search_keys.hpp"
#include "core/protocols/grote/settings.hpp"
#include "core/random/system.hpp"
#include "core/schemes/ckks/serial.hpp"
#include "core/schemes/grote/search.hpp"

namespace fetool::grote {
namespace {

struct SchemeOfSetup : Scheme {
  explicit SchemeOfSetup(const Setup& setup) : Scheme(parameters_from_json(setup.params)) {}
};

void ciphertext_fields(Chunk& chunk, const Scheme& scheme, ckks::Ciphertext& ciphertext,
                       std::size_t limbs, double scale) {
  chunk.either(
      [&](ByteWriter& out) { out.raw(ckks::ciphertext_to_bytes(scheme.context, ciphertext)); },
      [&](ByteReader& in) {
        ciphertext = ckks::read_ciphertext({in.rest(), in.name()}, scheme.context, limbs, scale);
      });
}

Wire::Fields query_fields(const Wire& wire, Query& query) {
  return [&scheme = scheme_of(wire.party()), &query](Chunk& chunk) {
    ciphertext_fields(chunk, scheme, query.ciphertext, scheme.context.top(), input_scale);
  };
}

// A chunk for each.
void diagonals_field(Wire& wire, std::vector<ckks::Sample>& diagonals) {
  const ckks::Context& context = scheme_of(wire.party()).context;
  diagonals.resize(scheme_of(wire.party()).parameters.diagonals);
  wire.chunks(diagonals.size(), [&](std::size_t index, Chunk& chunk) {
    chunk.either(
        [&](ByteWriter& out) { out.raw(ckks::sample_to_bytes(context, diagonals[index])); },
        [&](ByteReader& in) {
          diagonals[index] = ckks::read_sample({in.rest(), in.name()}, context, context.top());
        });
  });
}

// Any other name would give other pads, and so turn the gallery into noise.
void pads_detail(Wire& wire, std::string& name) {
  if (wire.has_detail("rekeying")) {
    throw bad_input("{}: is from a re-keying of release 0.2.0, which has other pads", wire.name())
        .with_remedy(Remedy::restart_rekeying, {"server"});
  }
  wire.detail("pads", name);
  wire.require(name.size() == 32 && name.find_first_not_of("0123456789abcdef") == std::string::npos,
               "no re-keying has such a name");
}

}  // namespace

const Scheme& scheme_of(const Party& party) {
  return party.site().common<SchemeOfSetup>();
}

void Run::fields(Wire& wire) {
  wire.chunk([&](Chunk& chunk) {
    chunk.number(first).number(count);
    chunk.require(
        count > 0 && std::size_t{first} + count <= scheme_of(wire.party()).layout.block_size,
        "its templates do not fit a block");
  });
  diagonals_field(wire, diagonals);
}

void Query::fields(Wire& wire) {
  wire.sealed(server_role, query_fields(wire, *this));
}

void Search::details(Wire& wire) {
  wire.detail("key", key);
  wire.detail("gate", gate);
  wire.detail("probes", probes, 1, 1 << 24);
  tuning_detail(wire, tuning);
}

void Job::fields(Wire& wire) {
  head.fields(wire);
  if (wire.reading()) {
    shards = head.plan.open<SearchPlan>(wire.party())->list.shards;
  }
  // A shard that the plan does not list opens no seed, and Shard::require_listed says why.
  Seed seed = random::fresh_seed();
  const Identity& own = wire.party().identity();
  for (const identification::ShardEntry& shard : shards) {
    const bool is_own = shard.identity.verifying_key == own.public_part().verifying_key;
    wire.sealed(shard.identity, is_own ? &own : nullptr, [&](Chunk& chunk) { chunk.array(seed); });
  }
  wire.require(std::cmp_equal(wire.chunks_left(), head.search.probes),
               "its probes do not fit its plan");
  wire.each(queries, [reader = Identity("job", "job", seed)](Wire& part, Query& query) {
    part.sealed(reader.public_part(), &reader, query_fields(part, query));
  });
}

void Indicators::fields(Wire& wire) {
  const Scheme& scheme = scheme_of(wire.party());
  wire.detail("shard", shard_number, 0, identification::most_shards - 1);
  if (shard_number) {
    identification::signer_detail(wire);
    head.fields(wire);
  } else {
    search.details(wire);
    wire.sealed(provider_role, [&](Chunk& chunk) { roster.fields(chunk); });
  }
  if (shard_number && wire.reading()) {
    const SearchPlan& vouched = *plan.emplace(head.open<Search>(wire.party(), *shard_number));
    wire.vouch(vouched.list.shards[*shard_number].identity.verifying_key);
    search = vouched.search;
    const SecretBytes bytes = head.roster(vouched.list, *shard_number);
    ByteReader in(bytes, wire.name());
    Chunk chunk(in);
    roster.fields(chunk);
  }
  const std::size_t count = roster.grids(scheme.parameters);
  wire.require(count < wire.chunks_left() && wire.chunks_left() == search.probes * count + 1,
               "its indicators do not fit its roster");
  const auto grid_fields = [&scheme](Wire& part, ckks::Ciphertext& grid) {
    part.chunk([&](Chunk& chunk) {
      ciphertext_fields(chunk, scheme, grid, 1, result_scale(scheme.parameters));
    });
  };
  wire.each(grids, grid_fields, 1);
  stamp_field(wire, stamp);
}

void OldGallery::fields(Wire& wire) {
  wire.detail("key", key);
  wire.detail("revision", revision, 0, INT64_MAX);
  pads_detail(wire, pads);
  wire.each(blocks, [&scheme = scheme_of(wire.party())](Wire& part, Block& block) {
    if (part.reading()) {
      block.live.clear();
    }
    part.sealed(provider_role, [&](Chunk& chunk) {
      chunk.each(block.live, [&](std::uint32_t& place) { chunk.number(place); });
    });
    block.padded.resize(scheme.parameters.diagonals);
    part.chunks(block.padded.size(), [&](std::size_t index, Chunk& chunk) {
      ciphertext_fields(chunk, scheme, block.padded[index], pad_limbs, input_scale);
    });
  });
}

void NewGallery::fields(Wire& wire) {
  const Scheme& scheme = scheme_of(wire.party());
  wire.detail("key", key.name);
  wire.detail("revision", revision, 0, INT64_MAX);
  pads_detail(wire, pads);
  wire.enclosed(key.message);
  wire.either([&](ChunkWriter& out) { write_search_keys(out, scheme, search_keys); },
              [&](const HeldChunks& chunks, std::size_t first) {
                return read_search_keys(scheme, chunks, first, search_keys);
              });
  wire.each(blocks, diagonals_field);
}

}  // namespace fetool::grote
