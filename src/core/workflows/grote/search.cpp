#include "core/base/parallel.hpp"
#include "core/base/progress.hpp"
#include "core/base/text.hpp"
#include "core/random/system.hpp"
#include "core/schemes/ckks/serial.hpp"
#include "core/workflows/common/results.hpp"
#include "core/workflows/grote/embeddings.hpp"
#include "core/workflows/grote/freshness.hpp"
#include "core/workflows/grote/gallery.hpp"
#include "core/workflows/grote/keys.hpp"
#include "core/workflows/grote/seating.hpp"
#include "core/workflows/grote/settings.hpp"
#include "core/workflows/grote/steps.hpp"
#include "core/workflows/parties/enrolment_ids.hpp"

namespace fetool::grote {
namespace {

// Each takes hundreds of megabytes while it is searched for.
constexpr std::size_t most_probes_at_once = 4;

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
  // Sealed, or the provider could decrypt a probe that it came by.
  const PublicIdentity server = gate.peer("server");
  out.sealed_chunk(server, bytes_of(claimed_id(call).value_or("")));
  Progress progress("probes", 0);
  read_embeddings(call, scheme.plan.length, [&](auto values, const auto& /*id*/) {
    out.sealed_chunk(
        server, ckks::ciphertext_to_bytes(scheme.context, encrypt_probe(scheme, public_key, values,
                                                                        random::fresh_seed())));
    progress.advance();
  });
  stamp_probe(out);
  out.finish();
}

void server_evaluate(Call& call) {
  const Scheme scheme(call.params(plan_from_json));
  Party server(call);
  const Message probes = server.receive(call.only_input(), "probe", "gate");
  require_recent(probes);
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
  const std::size_t count = probes.chunks().size() - 2;
  MessageWriter out = server.start_message(
      call.output(), "indicators",
      {{"key", gallery.key_name()}, {"gate", probes.sender().name}, {"probes", count}});
  out.sealed_chunk(server.peer("provider"), seating_to_bytes(search.seating()));
  search.run(
      count,
      [&](std::size_t probe) {
        const SecretBytes bytes = probes.unseal(1 + probe, server.identity());
        return ckks::read_ciphertext({bytes, probes.file().name()}, scheme.context,
                                     scheme.context.top(), input_scale);
      },
      [&](std::size_t /*probe*/, const Indicators& indicators) {
        for (const ckks::Ciphertext& grid : indicators) {
          out.chunk(ckks::ciphertext_to_bytes(scheme.context, grid));
        }
      });
  stamp_answer(out, server, probes);
  out.finish();
}

void provider_match(Call& call) {
  const Scheme scheme(call.params(plan_from_json));
  Party provider(call);
  const Message message = provider.receive(call.only_input(), "indicators", "server");
  const FileReader& file = message.file();
  require_recent(message);
  // The server has vouched for the gate, so one need not be known here; but it may be revoked here.
  const std::string gate = text_detail(file, "gate");
  if (store::Devices(provider.database()).find(gate)) {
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
  if (grids > message.chunks().size() || message.chunks().size() != 2 + count * grids) {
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
  use_up_answer(provider, message, gate);  // Before the verdicts appear.
}

}  // namespace fetool::grote
