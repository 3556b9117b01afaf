// A holder's two rounds of a search. Each is answered through the pool, once.
#include <algorithm>

#include "core/base/text.hpp"
#include "core/workflows/monchi/keyring.hpp"
#include "core/workflows/monchi/messages.hpp"
#include "core/workflows/monchi/steps.hpp"

namespace fetool::monchi {
namespace {

// A holder seals what it stores to itself, which a passphrase then protects and damage cannot pass.
Bytes seal_own(const Party& holder, ByteView bytes) {
  return holder.identity().public_part().seal(bytes);
}

SecretBytes unseal_own(Party& holder, ByteView sealed) {
  auto bytes = holder.identity().unseal(sealed);
  if (!bytes) {
    throw bad_input("{}: damaged: a stored secret cannot be opened", holder.database().path());
  }
  return std::move(*bytes);
}

// A search's one-time keys, out of the pool.
class SearchKeys {
 public:
  SearchKeys(Party& holder, store::OneTimeKeys& pool, const Search& search)
      : holder_(holder), first_(search.first_key), runs_(pool.runs(search.keys())) {
    const std::int64_t found = runs_.empty() ? 0 : runs_.back().keys.end - first_;
    if (std::cmp_less(found, search.comparisons())) {
      pool.note_shortage(search.keys());
      throw refusal("the one-time keys are used up: this search needs {}, and {} has {} of them",
                    search.comparisons(), holder.name(), found)
          .with_hint(refill_hint(search.probes, search.templates, first_));
    }
  }

  // Equal at two holders only if they would use the two halves of the same keys.
  Digest deals() const {
    ByteWriter names;
    for (const store::PoolRun& run : runs_) {
      names.text(run.deal).number(run.keys.end);
    }
    return digest_of({label("fetool monchi deals"), names.view()});
  }

  // Calls use(run, its seed, its place in its piece, a function that picks its part of a search).
  template <class Use>
  void for_each(Use use) const {
    for (const store::PoolRun& run : runs_) {
      const SecretBytes bytes = unseal_own(holder_, run.secret);
      Seed seed;
      ByteReader(bytes, holder_.database().path()).fill(seed);
      use(run, seed, static_cast<std::uint64_t>(run.keys.first - run.piece_first), [&](auto& all) {
        return std::span(all).subspan(run.keys.first - first_, run.keys.end - run.keys.first);
      });
    }
  }

 private:
  Party& holder_;
  std::int64_t first_;
  std::vector<store::PoolRun> runs_;
};

Shares share_scores(const Scheme& scheme, const bgv::KeyShare& key, const Search& search,
                    const HeldChunks& chunks) {
  constexpr std::uint64_t most_in_tile = 1024;
  ScoreSharer sharer(scheme, key, search.probes, search.templates);
  Tile tile;
  for (std::size_t next = 1; next < chunks.size() || !sharer.is_complete();
       next += tile.scores.size()) {
    ByteReader shape = chunks.fields(next++);
    tile.probes = std::min(shape.number<std::uint64_t>(), most_in_tile);
    tile.scores.resize(std::min(shape.number<std::uint64_t>(), most_in_tile));
    parallel_for(tile.scores.size(), [&](std::size_t index, std::size_t) {
      ByteReader in = chunks.fields(next + index);
      bgv::read_scores(in, scheme.context, tile.scores[index]);
      in.expect_end();
    });
    at_place(chunks.name(), [&] { sharer.absorb(tile); });
  }
  return sharer.take();
}

struct MaskedShare {
  MaskedShare(const Scheme& scheme, const Search& search, const Message& message) {
    ByteReader in = message.chunks().fields(0);
    in.fill(scores);
    in.fill(deals);
    values = read_values(in, search.comparisons(), scheme.gate.bits());
  }

  Digest scores{};  // Of the server's message.
  Digest deals{};
  Shares values;
};

// `whole` is the search of which `message` has a shard's part, if it has.
void mask_scores(Call& call, const Scheme& scheme, Party& holder, const Message& message,
                 const std::optional<Search>& whole) {
  const Search search = Search::of(message.file());
  holder.peer(search.gate);  // No key is spent on a gate that would get no answer.

  store::OneTimeKeys pool(holder.database(), holder.setup());
  const auto mask = [&] {
    if (whole && !pool.is_bound(whole->keys())) {
      // No shard is begun unless all have keys, so a refill replaces none that is in use.
      const SearchKeys all(holder, pool, *whole);
    }
    const SearchKeys keys(holder, pool, search);
    Shares shares = share_scores(
        scheme, share_of(scheme, holder, call.passphrase, text_detail(message.file(), "key")),
        search, message.chunks());
    keys.for_each([&](const store::PoolRun&, const Seed& seed, std::uint64_t first, auto part) {
      scheme.gate.mask(seed, first, part(shares));
    });
    ByteWriter masked;
    write_values(masked.raw(message.digest()).raw(keys.deals()), shares, scheme.gate.bits());
    return seal_own(holder, masked.view());
  };
  const Bytes answer = pool.first_round(search.keys(), message.digest(), mask,
                                        whole ? std::optional(whole->first_key) : std::nullopt);

  MessageWriter out = holder.start_message(call.output(), "masked-share", search.details());
  out.chunk(unseal_own(holder, answer));
  if (holder_number(holder) == 0) {
    out.chunk(message.chunks()[0]);  // The roster, on its way to the gate.
  }
  out.finish();
}

}  // namespace

void holder_mask(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party holder(call);
  FileReader& file = call.only_input().file("scores", call.setup());
  if (!shard_of(file)) {
    mask_scores(call, scheme, holder, holder.receive(file, "scores", "server"), std::nullopt);
    return;
  }
  const ShardAnswer answer(holder, file);
  const SearchPlan& plan = answer.docket.plan();
  if (Search::of(file) != Search::of(plan, answer.docket.shard())) {
    throw bad_input("{}: asks for other one-time keys than the server gave it", file.name());
  }
  mask_scores(call, scheme, holder, answer.message, Search::of(plan));
}

void holder_compare(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party holder(call);
  const std::vector<Message> pair = receive_from_holders(call, holder, "masked-share");
  require_same(pair, "searches");
  const Search search = Search::of(pair[0].file());
  const PublicIdentity gate = holder.peer(search.gate);
  const MaskedShare first(scheme, search, pair[0]);
  const MaskedShare second(scheme, search, pair[1]);
  if (gate.role != "gate" || first.scores != second.scores) {
    throw bad_input("{}: does not follow from a gate's search", pair[0].file().name());
  }
  const Digest input =
      digest_of({label("fetool monchi opened"), pair[0].digest(), pair[1].digest()});

  store::OneTimeKeys pool(holder.database(), holder.setup());
  const Bytes answer = pool.second_round(search.keys(), first.scores, input, [&] {
    const SearchKeys keys(holder, pool, search);
    if (first.deals != keys.deals() || second.deals != keys.deals()) {
      throw bad_input("the holders masked this search with keys from different pools")
          .with_hint("give both holders every pool, and evaluate the probe again");
    }
    Shares answers(search.comparisons());
    keys.for_each([&](const store::PoolRun& run, const Seed& seed, std::uint64_t from, auto part) {
      FileReader file = pool.open(run);
      const HeldChunks chunks = file.hold_chunks();
      const ByteView corrections = chunks[0];
      if (corrections.size() < divide_up(run.keys.end - run.piece_first, fss::batch_size) *
                                   scheme.gate.correction_bytes()) {
        file.damaged("it has too few keys");
      }
      compare(scheme, holder_number(holder), {seed, from, corrections}, part(first.values),
              part(second.values), part(answers));
    });
    ByteWriter bits;
    write_values(bits.raw(input), answers, 1);
    return seal_own(holder, bits.view());
  });

  MessageWriter out = holder.start_message(call.output(), "decision-share", search.details());
  out.sealed_chunk(gate, unseal_own(holder, answer));
  if (holder_number(holder) == 0) {
    out.chunk(pair[0].chunks()[1]);
  }
  out.finish();
}

}  // namespace fetool::monchi
