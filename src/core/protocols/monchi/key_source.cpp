#include "core/protocols/monchi/key_source.hpp"

#include "core/base/remedy.hpp"
#include "core/protocol/site.hpp"
#include "core/protocols/monchi/epochs.hpp"
#include "core/random/system.hpp"

namespace fetool::monchi {
namespace {

// A holder seals what it stores to itself, which a passphrase then protects and damage cannot pass.
Bytes seal_own(const Party& holder, const Wire::Fields& fields) {
  ByteWriter out;
  Chunk chunk(out);
  fields(chunk);
  return holder.identity().public_part().seal(out.view());
}

void unseal_own(Party& holder, ByteView sealed, const Wire::Fields& fields) {
  const auto bytes = holder.identity().unseal(sealed);
  if (!bytes) {
    throw bad_input("{}: damaged: a stored secret cannot be opened", holder.database().path());
  }
  ByteReader in(*bytes, holder.database().path());
  Chunk chunk(in);
  fields(chunk);
}

// A search's one-time keys, out of the pool.
class SearchKeys {
 public:
  SearchKeys(Party& holder, store::OneTimeKeys& pool, const Search& search)
      : holder_(holder), first_(search.first_key), runs_(pool.runs(search.keys())) {
    const std::int64_t found = runs_.empty() ? 0 : runs_.back().keys.end - first_;
    if (std::cmp_less(found, search.comparisons())) {
      if (const store::Epochs epochs = store::epochs_in(holder.database());
          !epochs.empty() && !store::OneTimeKeys::has_taken_a_deal(holder.database())) {
        throw needs_new_pool(
            fmt::format("{} has been restored, and has no one-time keys", holder.name()), epochs,
            search.probes + usual_searches, search.templates);
      }
      pool.note_shortage(search.keys());
      throw out_of_keys(
          search, first_,
          fmt::format("the one-time keys are used up: this search needs {}, and {} has {} of them",
                      search.comparisons(), holder.name(), found));
    }
  }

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
      Seed seed;
      unseal_own(holder_, run.secret, [&](Chunk& chunk) { chunk.array(seed); });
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

class StoredKeys final : public KeySource {
 public:
  StoredKeys(Party& holder, unsigned number)
      : holder_(holder), number_(number), scheme_(scheme_of(holder)) {}

  Masked mask(const Verified<Scores>& scores, const std::function<Shares()>& shares) override {
    const Search& search = scores->search;
    const std::optional<Search>& whole = scores->whole;
    store::OneTimeKeys pool(holder_.database(), holder_.setup());
    Masked masked{scores.digest()};
    const auto fields = [&](Chunk& chunk) { masked.fields(chunk, scheme_, search); };
    const auto make = [&] {
      if (whole && !pool.is_bound(whole->keys())) {
        // No shard is begun unless all have keys, so a refill replaces none that is in use.
        const SearchKeys all(holder_, pool, *whole);
      }
      const SearchKeys keys(holder_, pool, search);
      masked.deals = keys.deals();
      masked.values = shares();
      keys.for_each([&](const store::PoolRun&, const Seed& seed, std::uint64_t first, auto part) {
        scheme_.gate.mask(seed, first, part(masked.values));
      });
      return seal_own(holder_, fields);
    };
    unseal_own(holder_,
               pool.first_round(search.keys(), scores.digest(), make,
                                whole ? std::optional(whole->first_key) : std::nullopt),
               fields);
    return masked;
  }

  Decisions compare(const All<MaskedShare>& pair) override {
    const Search& search = pair[0]->search;
    const std::array masked{pair[0]->masked(), pair[1]->masked()};
    store::OneTimeKeys pool(holder_.database(), holder_.setup());
    Decisions decisions{
        digest_of({label("fetool monchi opened"), pair[0].digest(), pair[1].digest()})};
    const auto fields = [&](Chunk& chunk) { decisions.fields(chunk, search); };
    const auto make = [&] {
      const SearchKeys keys(holder_, pool, search);
      if (masked[0]->deals != keys.deals() || masked[1]->deals != keys.deals()) {
        throw bad_input("the holders masked this search with keys from different pools")
            .with_hint("give both holders every pool, and evaluate the probe again");
      }
      decisions.bits.resize(search.comparisons());
      keys.for_each(
          [&](const store::PoolRun& run, const Seed& seed, std::uint64_t from, auto part) {
            FileReader file = pool.open(run);
            const HeldChunks chunks = file.hold_chunks();
            const ByteView corrections = chunks[0];
            if (corrections.size() < scheme_.correction_bytes(run.keys.end - run.piece_first)) {
              file.damaged("it has too few keys");
            }
            monchi::compare(scheme_, number_, {seed, from, corrections}, part(masked[0]->values),
                            part(masked[1]->values), part(decisions.bits));
          });
      return seal_own(holder_, fields);
    };
    unseal_own(holder_,
               pool.second_round(search.keys(), masked[0]->scores, decisions.compared, make),
               fields);
    return decisions;
  }

 private:
  Party& holder_;
  unsigned number_;
  const Scheme& scheme_;
};

// The dealer's part in a search on one machine, which both holders draw on.
struct Deal {
  // Few enough that they are still in the cache when the holders use them.
  static constexpr std::size_t keys_at_once = 8192;

  explicit Deal(const Setup& /*setup*/) {}

  std::string search;
  std::array<Seed, 2> seeds;
  std::optional<std::array<Shares, 2>> decisions;
};

class FreshKeys final : public KeySource {
 public:
  FreshKeys(Party& holder, unsigned number)
      : number_(number), scheme_(scheme_of(holder)), deal_(holder.site().common<Deal>()) {}

  Masked mask(const Verified<Scores>& scores, const std::function<Shares()>& shares) override {
    if (std::exchange(deal_.search, scores->search.name) != scores->search.name) {
      deal_.seeds = {random::fresh_seed(), random::fresh_seed()};
      deal_.decisions.reset();
    }
    Masked masked{.values = shares()};
    for_each_piece(masked.values.size(), [&](const std::array<Seed, 2>& seeds, auto part) {
      scheme_.gate.mask(seeds[number_], 0, part(masked.values));
    });
    return masked;
  }

  // The first holder to ask has each piece dealt, and used by both.
  Decisions compare(const All<MaskedShare>& pair) override {
    if (!deal_.decisions) {
      const std::array masked{pair[0]->masked(), pair[1]->masked()};
      const std::size_t count = pair[0]->search.comparisons();
      auto& bits = deal_.decisions.emplace(std::array{Shares(count), Shares(count)});
      Bytes corrections;
      for_each_piece(count, [&](const std::array<Seed, 2>& seeds, auto part) {
        deal_keys(scheme_, seeds, part(bits[0]).size(), corrections);
        for (const unsigned holder : {0, 1}) {
          monchi::compare(scheme_, holder, {seeds[holder], 0, corrections}, part(masked[0]->values),
                          part(masked[1]->values), part(bits[holder]));
        }
      });
    }
    return {.bits = std::move((*deal_.decisions)[number_])};
  }

 private:
  template <class Use>
  void for_each_piece(std::size_t count, Use use) const {
    for (std::size_t first = 0; first < count; first += Deal::keys_at_once) {
      use({Pool::piece_seed(deal_.seeds[0], first), Pool::piece_seed(deal_.seeds[1], first)},
          [&](Shares& all) {
            return std::span(all).subspan(first, std::min(Deal::keys_at_once, count - first));
          });
    }
  }

  unsigned number_;
  const Scheme& scheme_;
  Deal& deal_;
};

}  // namespace

std::unique_ptr<KeySource> key_source(Party& holder, unsigned number) {
  if (holder.site().together()) {
    return std::make_unique<FreshKeys>(holder, number);
  }
  return std::make_unique<StoredKeys>(holder, number);
}

Error out_of_keys(const Search& search, std::int64_t first_missing, const std::string& text) {
  const std::int64_t searches =
      std::min(search.probes + usual_searches, most_keys_dealt / search.templates);
  return Error(Failure::refused, text)
      .with_remedy(Remedy::refill_pool, {std::to_string(searches), std::to_string(search.templates),
                                         std::to_string(first_missing)});
}

}  // namespace fetool::monchi
