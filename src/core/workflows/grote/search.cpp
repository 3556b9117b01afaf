// A search on one machine, and the gate's and the provider's steps of one with the parties apart.
#include "core/base/progress.hpp"
#include "core/base/text.hpp"
#include "core/random/system.hpp"
#include "core/schemes/ckks/serial.hpp"
#include "core/workflows/common/results.hpp"
#include "core/workflows/grote/block_search.hpp"
#include "core/workflows/grote/embeddings.hpp"
#include "core/workflows/grote/gallery.hpp"
#include "core/workflows/grote/keys.hpp"
#include "core/workflows/grote/seating.hpp"
#include "core/workflows/grote/settings.hpp"
#include "core/workflows/grote/steps.hpp"
#include "core/workflows/parties/enrolment_ids.hpp"
#include "core/workflows/parties/key_update.hpp"
#include "core/workflows/parties/search_plan.hpp"
#include "core/workflows/parties/stamps.hpp"

namespace fetool::grote {
namespace {

// The server has vouched for the gate, so one need not be known here; but it may be revoked here.
std::string accepted_gate(Party& provider, const FileReader& file) {
  std::string gate = text_detail(file, "gate");
  if (store::Devices(provider.database()).find(gate)) {
    at_place(file.name(), [&] { provider.peer(gate); });
  }
  return gate;
}

Error not_for_one(const std::string& file, const std::string& id) {
  return bad_input("{}: is not a comparison with {} alone", file, in_quotes(id))
      .with_hint("give --id to `encrypt` or `evaluate` too");
}

// Decides each probe over the indicators of `answer`, and merges that into `verdicts`. `vouched` is
// what the server has signed: the answer itself, or the plan of a shard's.
void add_verdicts(std::vector<Verdict>& verdicts, const Scheme& scheme, const Keyring& provider,
                  const Message& answer, const FileReader& vouched, const Seating& seating) {
  const auto count = static_cast<std::size_t>(at_place(vouched.name(), [&] {
    return integer_field(vouched.header().details, "probes", 1, 1 << 24);
  }));
  const std::size_t grids = seating.grids(scheme.parameters);
  if (grids > answer.chunks().size() || answer.chunks().size() != 2 + count * grids) {
    answer.file().damaged("its indicators do not fit its roster");
  }
  const ckks::SecretKey key = secret_key_of(scheme, provider, text_detail(vouched, "key"));
  verdicts.resize(count);
  for (std::size_t probe = 0; probe < count; ++probe) {
    Indicators indicators;
    for (std::size_t grid = 0; grid < grids; ++grid) {
      indicators.push_back(ckks::read_ciphertext(answer.chunks().fields(1 + probe * grids + grid),
                                                 scheme.context, 1,
                                                 result_scale(scheme.parameters)));
    }
    verdicts[probe] = merge(verdicts[probe], verdict_of(scheme, key, seating, indicators));
  }
}

std::vector<Verdict> decide_whole(Call& call, const Scheme& scheme, Party& provider) {
  const Message message = provider.receive(call.only_input(), "indicators", "server");
  const FileReader& file = message.file();
  const std::string gate = accepted_gate(provider, file);
  const Seating seating = read_seating(message.unseal(0, provider.identity()), file.name());
  if (const std::string id = claimed_id(call); !id.empty() && seating.ids != std::vector{id}) {
    throw not_for_one(file.name(), id);
  }
  std::vector<Verdict> verdicts;
  add_verdicts(verdicts, scheme, Keyring(provider, call.passphrase), message, file, seating);
  take_answer(provider, gate, stamp_of(message), awaited_by(call), file.name());
  return verdicts;
}

// Nothing is decrypted until every shard has answered.
std::vector<Verdict> decide_shards(Call& call, const Scheme& scheme, Party& provider) {
  if (const std::string id = claimed_id(call); !id.empty()) {
    throw not_for_one(call.inputs.front().name(), id);
  }
  std::deque<ShardAnswer> answers;
  RollCall roll;
  for (Input& input : call.inputs) {
    roll.add(answers.emplace_back(provider, input.file("indicators", call.setup())).docket);
  }
  roll.require_all();
  const SearchPlan& plan = answers.front().docket.plan();
  const std::string gate = accepted_gate(provider, plan.file());
  std::vector<Verdict> verdicts;
  const Keyring keyring(provider, call.passphrase);
  for (const auto& [message, docket] : answers) {
    add_verdicts(verdicts, scheme, keyring, message, plan.file(),
                 read_seating(docket.roster(provider), message.file().name()));
  }
  take_answer(provider, gate, stamp_of(plan.message()), awaited_by(call), plan.file().name());
  return verdicts;
}

}  // namespace

void match_here(Call& call) {
  const Scheme scheme(call.params(parameters_from_json));
  const std::string id = claimed_id(call);
  const std::size_t length = scheme.parameters.length;
  SecretBuffer<double> probes;
  read_embeddings(call, length, [&](auto values, const auto& /*reader*/) {
    probes.insert(probes.end(), values.begin(), values.end());
  });
  Party server(call, "server");
  const Party gate(call, "gate");
  const Party provider(call, "provider");
  const Gallery gallery(scheme, server, store::Access::read);
  server.peer(gate.name());  // Refuses a gate that has been revoked.
  const std::string name = gallery.key_name();
  const ckks::Sample public_key =
      public_key_of(scheme, device_keyring(server, gate, call.passphrase, name, "provider"), name);
  const ckks::SecretKey key = secret_key_of(scheme, Keyring(provider, call.passphrase), name);
  const store::Roster roster = gallery.roster_for(id);
  const BlockSearch search(scheme, search_keys_of(scheme, server, name), roster.blocks,
                           gallery.opener());
  const Seating seating = seating_of(scheme, roster);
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
  const Scheme scheme(call.params(parameters_from_json));
  Party gate(call);
  const Keyring keyring(gate, call.passphrase);
  const std::string& key_name = keyring.newest();
  const ckks::Sample public_key = public_key_of(scheme, keyring, key_name);
  MessageWriter out = gate.start_message(call.output(), "probe", {{"key", key_name}});
  // Sealed, or the provider could decrypt a probe that it came by.
  const PublicIdentity server = gate.peer("server");
  out.sealed_chunk(server, bytes_of(claimed_id(call)));
  Progress progress("probes", 0);
  read_embeddings(call, scheme.parameters.length, [&](auto values, const auto& /*reader*/) {
    out.sealed_chunk(
        server, ckks::ciphertext_to_bytes(scheme.context, encrypt_probe(scheme, public_key, values,
                                                                        random::fresh_seed())));
    progress.advance();
  });
  stamp_probe(out, gate);
  out.finish();
}

void provider_match(Call& call) {
  const Scheme scheme(call.params(parameters_from_json));
  Party provider(call);
  const std::vector<Verdict> verdicts = is_from_shards(call, "indicators")
                                            ? decide_shards(call, scheme, provider)
                                            : decide_whole(call, scheme, provider);
  for (std::size_t probe = 0; probe < verdicts.size(); ++probe) {
    write_verdict(call, probe, verdicts[probe]);
  }
}

}  // namespace fetool::grote
