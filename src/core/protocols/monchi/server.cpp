#include "core/protocols/monchi/server.hpp"

#include "core/base/text.hpp"
#include "core/protocol/site.hpp"
#include "core/protocols/monchi/gallery.hpp"
#include "core/protocols/monchi/key_source.hpp"
#include "core/store/key_stock.hpp"

namespace fetool::monchi {
namespace {

using store::Access;

void require_fit(const Verified<Probe>& probe, std::int64_t templates) {
  if (templates > most_comparisons / probe->count) {
    throw bad_input("{}: {} and {} are too many for one message", probe.name(),
                    count_of(probe->count, "probe"), count_of(templates, "template"))
        .with_hint(fmt::format("send at most {} at a time", most_comparisons / templates));
  }
}

// Each group of probes makes one pass over the blocks.
Pieces<Tile> score_all(const Scheme& scheme, Pieces<Ciphertexts> queries, SearchedBlocks blocks) {
  for (Ciphertexts* query = queries.next(); query != nullptr;) {
    std::vector<bgv::Bundle> group;
    group.push_back(query->take());
    while (group.size() < scheme.probes_in_a_pass() && (query = queries.next()) != nullptr) {
      group.push_back(query->take());
    }
    for (Tile& tile : evaluate(scheme, group, blocks)) {
      co_yield tile;
    }
    group.clear();
    query = queries.next();
  }
}

Pieces<OldGallery::Block> read_old_blocks(const Scheme& scheme, const store::BlockGallery& gallery,
                                          std::span<const store::GalleryBlock> blocks) {
  Progress progress("re-keying", blocks.size());
  for (const store::GalleryBlock& stored : blocks) {
    OldGallery::Block block{stored.live};
    block.templates.bundle = read_block(scheme, gallery.open(stored));
    co_yield block;
    progress.advance();
  }
}

}  // namespace

Json Server::facts(const store::Database& database) {
  Json all = identification::Server::facts(database);
  const store::KeyStock stock(database);
  all["next_key"] = stock.next_key();
  if (stock.knows_pools()) {
    all["one_time_keys_left"] = stock.runs_left(1);
    if (const std::int64_t templates = store::BlockGallery::live_positions(database)) {
      all["searches_left"] = stock.runs_left(templates);
    }
  }
  return all;
}

Server::Server(Site& site, FileReader& key)
    : identification::Server(site, key, gallery_format(site)) {}

Enrolled Server::enrol(const All<Enrolment>& enrolments, const Admission& admission) {
  const Scheme& scheme = scheme_of(*this);
  return admit(enrolments, admission, [&](Ciphertexts& block, std::size_t ids_left) {
    // With no id left, one template is one too many.
    const std::size_t count = std::clamp<std::size_t>(ids_left, 1, scheme.layout().slots);
    return identification::Placed{add_block(scheme, gallery(Access::change), *block.bundle, count),
                                  count};
  });
}

Search Server::begin_search(const Verified<Probe>& probe, const Claim& claim,
                            std::int64_t templates, Lifetime lifetime) {
  // The numbers are spent before the server's message exists, so no two messages share one.
  const auto search = std::make_shared<Search>(identification::fresh_name(), probe.sender().name,
                                               probe->count, templates);
  search->tuning = tuning();
  const store::KeyStock stock(database());
  const auto reserve = [search, stock, name = probe.name()] {
    const auto first = stock.reserve(search->keys().size());
    if (!first) {
      throw out_of_keys(
          *search, stock.end_key(),
          fmt::format("{}: needs {}, and the pools that the server knows have {} left{}", name,
                      count_of(search->comparisons(), "one-time key"), stock.runs_left(1),
                      stock.has_lost_track() ? ", as it has been restored" : ""));
    }
    search->first_key = *first;
  };
  take_probe(*this, count_probes(probe, claim), probe->stamp(), probe.name(), lifetime,
             {reserve, [search, stock] { stock.give_back(search->keys()); }});
  return *search;
}

Scores Server::evaluate(const Verified<Probe>& probe, const Claim& claim, Lifetime lifetime) {
  const std::shared_ptr<store::Roster> roster = roster_for(probe, claim);
  require_fit(probe, std::ssize(roster->ids));
  const Search search = begin_search(probe, claim, std::ssize(roster->ids), lifetime);
  Scores scores{search, probe->key};
  scores.searched.roster =
      Envelope(*this, Roster{search, {roster, &roster->ids}, answer_stamp(probe->stamp())});
  scores.tiles.pieces = [&scheme = scheme_of(*this), probe, roster, open = opener()] {
    return score_all(scheme, probe->queries(), searched_blocks(scheme, roster->blocks, open));
  };
  return scores;
}

Job Server::scatter(const Verified<Probe>& probe, Lifetime lifetime) {
  identification::ShardList list = shards_for(probe);
  std::int64_t templates = 0;
  for (const identification::ShardEntry& shard : list.shards) {
    require_fit(probe, shard.templates);
    templates += shard.templates;
  }
  return {{*this, begin_search(probe, {}, templates, lifetime), std::move(list)}, probe->queries};
}

ServerStock Server::note_pools(const All<Pool>& pools) {
  store::Transaction transaction(database());
  const store::KeyStock stock(database());
  for (const Verified<Pool>& pool : pools) {
    stock.add_pool(pool->keys(), pool->deal.serial, pool->epochs);
  }
  if (site().together()) {
    // Where the holders are at hand, the server goes by what they have.
    stock.catch_up(store::OneTimeKeys::stock(site().party(holder_roles[0]).database()),
                   store::OneTimeKeys::stock(site().party(holder_roles[1]).database()));
  }
  transaction.commit();

  ServerStock known{stock.runs_left(1), store::BlockGallery::live_positions(database())};
  const std::int64_t each = std::max<std::int64_t>(known.templates, 1);
  known.searches = stock.runs_left(each);
  for (const Verified<Pool>& pool : pools) {
    if (pool->count / each < pool->searches.value_or(0)) {
      known.shortfalls.push_back({pool.name(), *pool->searches, pool->count / each});
    }
  }
  return known;
}

RefillOrder Server::take_stock(const All<Stock>& stocks) {
  const All<Stock> pair = from_each_holder(stocks);
  store::Transaction transaction(database());
  const store::KeyStock stock(database());
  stock.catch_up(pair[0]->keys, pair[1]->keys);
  RefillOrder order{
      .least_key = std::max({stock.end_key(), pair[0]->keys.next_key, pair[1]->keys.next_key}),
      .epochs = pair[0]->epochs};
  order.epochs.insert(pair[1]->epochs.begin(), pair[1]->epochs.end());
  transaction.commit();
  return order;
}

OldGallery Server::start_rekeying(const Verified<NewKeys>& keys) {
  const store::BlockGallery& blocks = gallery(Access::read);
  require_newer(keys->key.name);
  return {blocks.key_name(), blocks.revision(), keys.envelope(),
          [&scheme = scheme_of(*this), &blocks, stored = blocks.blocks()] {
            return read_old_blocks(scheme, blocks, stored);
          }};
}

identification::KeyUpdate Server::finish_rekeying(const All<GalleryShare>& shares) {
  const All<GalleryShare> pair = from_each_holder(shares);
  const auto lay_out = [&](store::BlockGallery& blocks) {
    std::array halves{pair[0]->blocks(), pair[1]->blocks()};
    const auto next = [&](unsigned holder, bool is_due) {
      Ciphertexts* half = halves[holder].next();
      if ((half != nullptr) != is_due) {
        pair[holder].damaged("its blocks do not fit the gallery");
      }
      return half;
    };
    blocks.close_gaps([&](FileWriter& out) {
      bgv::Bundle& sum = *next(0, true)->bundle;
      sum.add(*next(1, true)->bundle, 0);
      write_block(out, sum);
    });
    next(0, false);
    next(1, false);
  };
  return commit_rekeying(pair[0].name(), pair[0]->key, pair[0]->revision, lay_out);
}

Shard::Shard(Site& site, FileReader& key)
    : identification::Shard(site, key, gallery_format(site)) {}

Scores Shard::evaluate(const Verified<Job>& job) {
  const auto plan = job->head.plan.open<SearchPlan>(*this);
  require_listed(plan->list.shards, job.name());
  if (plan->search != job->head.search) {
    job.damaged("its probes do not fit its plan");
  }
  Scores scores{part_of(*plan, number()), key_name()};
  scores.searched.head = {*this, job->head.plan};
  scores.tiles.pieces = [this, &scheme = scheme_of(*this), job] {
    return score_all(scheme, job->queries(), searched_blocks(scheme, blocks(), opener()));
  };
  return scores;
}

}  // namespace fetool::monchi
