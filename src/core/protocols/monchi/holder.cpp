#include "core/protocols/monchi/holder.hpp"

#include "core/base/progress.hpp"
#include "core/base/remedy.hpp"
#include "core/protocol/identification/server.hpp"
#include "core/protocol/site.hpp"
#include "core/protocol/tuning.hpp"
#include "core/protocols/monchi/epochs.hpp"
#include "core/protocols/monchi/key_source.hpp"
#include "core/protocols/monchi/reencryption.hpp"
#include "core/store/rekeyings.hpp"

namespace fetool::monchi {
namespace {

void require_epoch(Party& holder, const Verified<Pool>& pool) {
  store::Epochs epochs = store::epochs_in(holder.database());
  // Or each of its keys would serve once here, and once there.
  if (epochs.empty() && pool->epochs.contains(holder.role())) {
    throw refusal("{}: is for a restored copy of {}, which has taken this one's place", pool.name(),
                  holder.name())
        .with_hint("to go on with this one, back it up and restore it");
  }
  if (store::names_all(pool->epochs, epochs)) {
    return;
  }
  epochs.insert(pool->epochs.begin(), pool->epochs.end());
  const std::int64_t searches = std::max<std::int64_t>(pool->searches.value_or(1), 1);
  throw needs_new_pool(
      fmt::format("{}: does not name the epoch that {} drew when it was restored, so its keys may "
                  "have been used",
                  pool.name(), holder.name()),
      epochs, searches, std::max<std::int64_t>(pool->count / searches, 1));
}

}  // namespace

using identification::generation_of;

const bgv::KeyShare& Holder::key_share(const std::string& name) {
  ByteReader in = keyring().fields_of(name);
  return key_share_.get(
      name, [&] { return bgv::read_key_share(in, scheme_of(*this).context, number()); });
}

MaskedShare Holder::mask(const Verified<Scores>& scores) {
  const Search& search = scores->search;
  peer(search.gate);  // No key is spent on a gate that would get no answer.
  const auto sharer = std::make_shared<ScoreSharer>(scheme_of(*this), key_share(scores->key),
                                                    search.probes, search.templates);
  scores->tiles.sign_up([sharer, name = scores.name()](const Tile& tile) {
    at_place(name, [&] { sharer->absorb(tile); });
  });
  const std::int64_t offset = at_place(scores.name(), [&] {
    return search.tuning.empty()
               ? scheme_of(*this).settings.encoding.offset()
               : settings_from_json(tuned(setup().params, search.tuning)).encoding.offset();
  });
  const auto shares = [sharer, scores, offset] {
    scores->tiles.feed_all();
    if (!sharer->is_complete()) {
      scores.damaged("a chunk is missing");
    }
    return sharer->take(offset);
  };
  const auto masked = [this, scores, shares] {
    return std::make_shared<Masked>(key_source(*this, number())->mask(scores, shares));
  };
  return {search, once(masked), scores->searched};
}

DecisionShare Holder::compare(const All<MaskedShare>& shares) {
  const All<MaskedShare> pair = from_each_holder(shares);
  const Search& search = pair[0]->search;
  if (!site().protocol().is_device(peer(search.gate).role) ||
      pair[0]->masked()->scores != pair[1]->masked()->scores) {
    throw bad_input("{}: does not follow from a gate's search", pair[0].name());
  }
  return {search, key_source(*this, number())->compare(pair), pair[0]->searched};
}

void Holder::take_pools(const All<Pool>& pools) {
  for (const Verified<Pool>& pool : pools) {
    require_epoch(*this, pool);
    store::OneTimeKeys stored(database(), setup());
    const bool is_new = stored.take_deal(pool->deal, [&] {
      Progress progress("storing one-time keys", pool->count);
      store::KeyRange keys{pool->first_key, pool->first_key};
      std::uint64_t piece = 0;
      for (const ByteView corrections : pool->corrections()) {
        keys = {keys.end, std::min(keys.end + Pool::keys_per_piece, pool->keys().end)};
        if (corrections.size() != scheme_of(*this).correction_bytes(keys.size())) {
          pool.damaged("a piece has the wrong size");
        }
        const Seed seed = Pool::piece_seed(pool->seeds[number()], piece++);
        stored.add_piece(pool->deal, keys, identity().public_part().seal(seed), corrections);
        progress.advance(keys.size());
      }
    });
    site().run().report(HolderStock{name(), !is_new, store::OneTimeKeys::keys_left(database())});
  }
}

Stock Holder::tell_stock() {
  return {store::OneTimeKeys::stock(database()), store::epochs_in(database())};
}

GalleryShare Holder::reencrypt(const Verified<OldGallery>& old) {
  key_share(old->key);
  const auto keys = old->new_keys.open<NewKeys>(*this);
  const std::string& name = keys->key.name;
  identification::require_newer_key(*this, name, old->key);
  const store::Rekeying attempt{name, generation_of(name), generation_of(old->key), old.digest()};
  if (!attempt.begin(database(), keyring().has(name))) {
    throw refusal("{}: its keys have been used before, and would open that attempt's halves too",
                  old.name())
        .with_remedy(Remedy::restart_rekeying, {"dealer"});
  }
  return {keys->key, old->revision, [this, old, keys] { return reencrypt_blocks(old, keys); }};
}

Pieces<Ciphertexts> Holder::reencrypt_blocks(Verified<OldGallery> old, Verified<NewKeys> keys) {
  const Scheme& scheme = scheme_of(*this);
  const identification::StoredKey announced = keys->key.open(*this);
  ByteReader in(announced.bytes, keys.name());
  const bgv::PublicKey new_key = bgv::read_public_key(in, scheme.context);
  Reencryptor reencryptor(scheme, key_share(old->key), new_key);
  Pieces<OldGallery::Block> blocks = old->blocks();
  for (bool last = false; !last;) {
    const OldGallery::Block* block = blocks.next();
    last = block == nullptr;
    std::vector<bgv::Bundle> ready;
    if (last) {
      ready = reencryptor.finish();
    } else {
      ready = reencryptor.absorb(*block->templates.bundle, block->live);
    }
    for (bgv::Bundle& made : ready) {
      Ciphertexts piece{std::move(made)};
      co_yield piece;
    }
  }
  // On the disk before the last piece is through, or the new gallery could have a key that nobody
  // holds.
  const identification::StoredKey share{announced.name, keys->shares[number()]};
  keyring().add(share);
}

}  // namespace fetool::monchi
