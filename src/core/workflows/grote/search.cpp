#include "core/base/parallel.hpp"
#include "core/base/progress.hpp"
#include "core/base/text.hpp"
#include "core/random/system.hpp"
#include "core/schemes/ckks/serial.hpp"
#include "core/schemes/grote/decision.hpp"
#include "core/workflows/common/results.hpp"
#include "core/workflows/grote/embeddings.hpp"
#include "core/workflows/grote/gallery.hpp"
#include "core/workflows/grote/keys.hpp"
#include "core/workflows/grote/settings.hpp"
#include "core/workflows/grote/steps.hpp"
#include "core/workflows/parties/enrolment_ids.hpp"

namespace fetool::grote {
namespace {

// Each takes up to half a gigabyte while it is searched for.
constexpr std::size_t most_probes_at_once = 8;

// Who is where in a search, which lays the roster's blocks end to end.
struct Seating {
  std::vector<std::uint64_t> positions;  // Rising.
  std::vector<std::string> ids;

  std::size_t grids(const Plan& plan) const {
    return positions.empty() ? 0 : positions.back() / plan.grid + 1;
  }
};

// A ciphertext for each grid.
using Indicators = std::vector<ckks::Ciphertext>;

std::optional<std::string> claimed_id(const Call& call) {
  return call.options.has(id_option.name) ? std::optional(required_id(call)) : std::nullopt;
}

// The server's step, over the whole gallery or one person of it.
class ServerSearch {
 public:
  ServerSearch(const Scheme& scheme, Party& server, const Gallery& gallery,
               const std::optional<std::string>& id)
      : scheme_(scheme),
        gallery_(gallery),
        roster_(id ? gallery.roster_of(*id) : gallery.roster()),
        keys_(search_keys_of(scheme, server, gallery.key_name())),
        searcher_(scheme, keys_) {}

  Seating seating() const {
    Seating seating{{}, roster_.ids};
    for (std::size_t block = 0; block < roster_.blocks.size(); ++block) {
      for (const std::uint32_t slot : roster_.blocks[block].live) {
        seating.positions.push_back(block * scheme_.layout.block_size + slot);
      }
    }
    return seating;
  }

  // Each thread takes a probe of its own, or all work on a lone one. `take` is called in order.
  void run(std::size_t count, const std::function<ckks::Ciphertext(std::size_t)>& probe_at,
           const std::function<void(std::size_t, const Indicators&)>& take) const {
    Progress progress("searching", count);
    for (std::size_t first = 0; first < count;) {
      const bool side_by_side = thread_count() <= std::min(count - first, most_probes_at_once);
      std::vector<Searcher::Probe> probes(side_by_side ? thread_count() : 1);
      parallel_for(probes.size(), [&](std::size_t index, std::size_t /*worker*/) {
        probes[index] = searcher_.prepare(probe_at(first + index));
      });
      for (const Indicators& indicators : search_grids(probes)) {
        take(first++, indicators);
        progress.advance();
      }
    }
  }

 private:
  std::vector<Indicators> search_grids(const std::vector<Searcher::Probe>& probes) const {
    const std::size_t per_grid = scheme_.plan.grid / scheme_.layout.block_size;
    std::vector<Indicators> found(probes.size());
    for (std::size_t first = 0; first < roster_.blocks.size(); first += per_grid) {
      std::vector<Block> blocks(std::min(per_grid, roster_.blocks.size() - first));
      std::vector<std::optional<StoredBlock>> stored(blocks.size());
      parallel_for(blocks.size(), [&](std::size_t index, std::size_t /*worker*/) {
        const store::GalleryBlock& entry = roster_.blocks[first + index];
        blocks[index] = stored[index].emplace(scheme_, gallery_.open(entry), entry).block;
      });
      parallel_for(probes.size(), [&](std::size_t index, std::size_t /*worker*/) {
        found[index].push_back(searcher_.search(probes[index], blocks));
      });
    }
    return found;
  }

  const Scheme& scheme_;
  const Gallery& gallery_;
  store::Roster roster_;
  ckks::SwitchingKeys keys_;
  Searcher searcher_;
};

// The provider's step.
Verdict verdict_of(const Scheme& scheme, const ckks::SecretKey& key, const Seating& seating,
                   const Indicators& indicators) {
  Decision decision;
  for (std::size_t grid = 0; grid < indicators.size(); ++grid) {
    decision = combine(decision, decide(scheme, key, indicators[grid], grid));
  }
  if (decision.outcome == Outcome::no_match) {
    return {Verdict::no_match};
  }
  const auto seat = std::ranges::find(seating.positions, decision.position);
  if (decision.outcome == Outcome::ambiguous || seat == seating.positions.end()) {
    return {Verdict::ambiguous};
  }
  return {Verdict::match, {seating.ids[seat - seating.positions.begin()]}};
}

SecretBytes seating_to_bytes(const Seating& seating) {
  ByteWriter out;
  write_ids(out.number<std::uint64_t>(seating.ids.size()).raw(bytes_of(seating.positions)),
            seating.ids);
  return out.take();
}

Seating read_seating(ByteView bytes, const std::string& file) {
  ByteReader in(bytes, file);
  Seating seating;
  for (auto left = in.number<std::uint64_t>(); left > 0; --left) {
    seating.positions.push_back(in.number<std::uint64_t>());
  }
  seating.ids = read_ids(in.rest(), file);
  if (seating.ids.size() != seating.positions.size()) {
    in.damaged("its positions do not fit its ids");
  }
  return seating;
}

}  // namespace

void match_here(Call& call) {
  const Scheme scheme(call.params(plan_from_json));
  const auto id = claimed_id(call);
  const std::size_t length = scheme.plan.length;
  SecretBuffer<double> probes;
  read_embeddings(call, length, [&](auto values, const auto& /*id*/) {
    probes.insert(probes.end(), values.begin(), values.end());
  });
  Party server(call, "server");
  const Gallery gallery(scheme, server, store::Access::read);
  const Party gate(call, "gate");
  server.peer(gate.name());  // Refuses a gate that has been revoked.
  const ckks::Sample public_key = public_key_of(scheme, gate, gallery.key_name());
  const ckks::SecretKey key = secret_key_of(scheme, Party(call, "provider"), gallery.key_name());
  const ServerSearch search(scheme, server, gallery, id);
  const Seating seating = search.seating();
  search.run(
      probes.size() / length,
      [&](std::size_t probe) {
        return encrypt_probe(scheme, public_key, std::span(probes).subspan(probe * length, length),
                             random::fresh_seed());
      },
      [&](std::size_t probe, const Indicators& indicators) {
        write_verdict(call, probe, verdict_of(scheme, key, seating, indicators));
      });
}

void gate_encrypt(Call& call) {
  const Scheme scheme(call.params(plan_from_json));
  Party gate(call);
  const std::string key_name = Keyring(gate).newest();
  const ckks::Sample public_key = public_key_of(scheme, gate, key_name);
  MessageWriter out = gate.start_message(call.output(), "probe", {{"key", key_name}});
  out.sealed_chunk(gate.peer("server"), bytes_of(claimed_id(call).value_or("")));
  Progress progress("probes", 0);
  read_embeddings(call, scheme.plan.length, [&](auto values, const auto& /*id*/) {
    out.chunk(ckks::ciphertext_to_bytes(
        scheme.context, encrypt_probe(scheme, public_key, values, random::fresh_seed())));
    progress.advance();
  });
  out.finish();
}

void server_evaluate(Call& call) {
  const Scheme scheme(call.params(plan_from_json));
  Party server(call);
  const Message probes = server.receive(call.only_input(), "probe", "gate");
  auto id = claimed_id(call);
  if (const SecretBytes sent = probes.unseal(0, server.identity()); !sent.empty()) {
    if (id && *id != text_of(sent)) {
      throw bad_input("{}: is for {}, not {}", probes.file().name(), in_quotes(text_of(sent)),
                      in_quotes(*id));
    }
    id = text_of(sent);
  }
  const Gallery gallery(scheme, server, store::Access::read);
  gallery.require_key(probes.file());
  const ServerSearch search(scheme, server, gallery, id);
  const std::size_t count = probes.chunks().size() - 1;
  MessageWriter out = server.start_message(
      call.output(), "indicators",
      {{"key", gallery.key_name()}, {"gate", probes.sender().name}, {"probes", count}});
  out.sealed_chunk(server.peer("provider"), seating_to_bytes(search.seating()));
  search.run(
      count,
      [&](std::size_t probe) {
        return ckks::read_ciphertext(probes.chunks().fields(1 + probe), scheme.context,
                                     scheme.context.top(), input_scale);
      },
      [&](std::size_t /*probe*/, const Indicators& indicators) {
        for (const ckks::Ciphertext& grid : indicators) {
          out.chunk(ckks::ciphertext_to_bytes(scheme.context, grid));
        }
      });
  out.finish();
}

void provider_match(Call& call) {
  const Scheme scheme(call.params(plan_from_json));
  Party provider(call);
  const Message message = provider.receive(call.only_input(), "indicators", "server");
  const FileReader& file = message.file();
  // The server has vouched for the gate, so one need not be known here; but it may be revoked here.
  if (const std::string gate = text_detail(file, "gate");
      store::Devices(provider.database()).find(gate)) {
    at_place(file.name(), [&] { provider.peer(gate); });
  }
  const Seating seating = read_seating(message.unseal(0, provider.identity()), file.name());
  if (const auto id = claimed_id(call); id && seating.ids != std::vector{*id}) {
    throw bad_input("{}: is not a comparison with {} alone", file.name(), in_quotes(*id))
        .with_hint("give --id to `encrypt` or `evaluate` too");
  }
  const auto count = static_cast<std::size_t>(at_place(
      file.name(), [&] { return integer_field(file.header().details, "probes", 1, 1 << 24); }));
  const std::size_t grids = seating.grids(scheme.plan);
  if (grids > message.chunks().size() || message.chunks().size() != 1 + count * grids) {
    file.damaged("its indicators do not fit its roster");
  }
  const ckks::SecretKey key = secret_key_of(scheme, provider, text_detail(file, "key"));
  for (std::size_t probe = 0; probe < count; ++probe) {
    Indicators indicators;
    for (std::size_t grid = 0; grid < grids; ++grid) {
      indicators.push_back(ckks::read_ciphertext(message.chunks().fields(1 + probe * grids + grid),
                                                 scheme.context, 1, result_scale(scheme.plan)));
    }
    write_verdict(call, probe, verdict_of(scheme, key, seating, indicators));
  }
}

}  // namespace fetool::grote
