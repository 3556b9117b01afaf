#include "core/protocols/grote/server.hpp"

#include "core/protocol/site.hpp"
#include "core/protocols/grote/search_keys.hpp"

namespace fetool::grote {

using store::Access;

Server::Server(Site& site, FileReader& key)
    : identification::Server(site, key, gallery_format(site)) {}

Enrolled Server::enrol(const All<Enrolment>& enrolments, const Admission& admission) {
  return admit(enrolments, admission, [&](const Run& run, std::size_t /*ids_left*/) {
    const auto write = [&](FileWriter& out, FileReader* earlier, std::size_t /*first_slot*/) {
      write_block(out, scheme_of(*this), earlier, run.diagonals);
    };
    return identification::Placed{gallery(Access::change).add_at(run.first, run.count, write),
                                  run.count};
  });
}

Search Server::begin_search(const Verified<Probe>& probe, const Claim& claim, Lifetime lifetime) {
  take_probe(*this, count_probes(probe, claim), probe->stamp(), probe.name(), lifetime);
  return {probe->key, probe.sender().name, probe->count, tuning()};
}

BlockSearch& Server::search_under(const std::string& key, const std::string& tuned_by) {
  return *search_.get(key + tuned_by,
                      [&] { return std::make_unique<BlockSearch>(*this, key, tuned_by); });
}

Indicators Server::evaluate(const Verified<Probe>& probe, const Claim& claim, Lifetime lifetime) {
  const Scheme& scheme = scheme_of(*this);
  const auto roster = std::make_shared<store::Roster>(in_layers(*roster_for(probe, claim)));
  Indicators answer{begin_search(probe, claim, lifetime), Roster::of(scheme.parameters, *roster)};
  BlockSearch& search = search_under(probe->key, answer.search.tuning);
  answer.grids = [&search, probe, roster, open = opener()] {
    return search.run(probe->queries(), probe->count, roster->blocks, open);
  };
  answer.stamp = answer_stamp(probe->stamp());
  return answer;
}

Job Server::scatter(const Verified<Probe>& probe, Lifetime lifetime) {
  const identification::ShardList list = shards_for(probe);
  return {{*this, begin_search(probe, {}, lifetime), list}, list.shards, probe->queries};
}

// From the server's own secret and a random name, so that there is nothing to store.
Seed Server::pad_for(const std::string& pads, std::uint64_t block) const {
  return ckks::derive_seed(derived_seed("fetool grote pad", bytes_of(pads)), block);
}

Pieces<OldGallery::Block> Server::pad_blocks(std::span<const store::GalleryBlock> blocks,
                                             std::string pads) {
  const Scheme& scheme = scheme_of(*this);
  Progress progress("re-keying", blocks.size());
  for (std::size_t index = 0; index < blocks.size(); ++index, progress.advance()) {
    OldGallery::Block block{blocks[index].live};
    {
      const StoredBlock stored(scheme, opener()(blocks[index]), blocks[index]);
      block.padded = pad_block(scheme, stored.block.words, pad_for(pads, index));
    }
    co_yield block;
  }
}

OldGallery Server::start_rekeying() {
  // Together with the provider, the same run goes on to change the gallery.
  const store::BlockGallery& blocks = gallery(site().together() ? Access::change : Access::read);
  const std::string pads = identification::fresh_name();
  return {blocks.key_name(), blocks.revision(), pads,
          [this, stored = blocks.blocks(), pads] { return pad_blocks(stored, pads); }};
}

identification::KeyUpdate Server::finish_rekeying(const Verified<NewGallery>& made) {
  const Scheme& scheme = scheme_of(*this);
  const auto lay_out = [&](store::BlockGallery& blocks) {
    const std::vector<store::GalleryBlock> old = blocks.blocks();
    PadRemover remover(scheme, old.size(), [&](std::size_t index) {
      return PadRemover::OldBlock{pad_for(made->pads, index), old[index].live};
    });
    Pieces<NewBlock> padded = made->blocks();
    blocks.close_gaps([&](FileWriter& out) {
      NewBlock* block = padded.next();
      if (block == nullptr) {
        made.damaged("a chunk is missing");
      }
      remover.unpad(*block);
      write_block(out, scheme, nullptr, *block);
    });
    if (padded.next() != nullptr) {
      made.damaged("it has too many chunks");
    }
    store_search_keys(*this, made->key.name, made->search_keys);
  };
  auto update = commit_rekeying(made.name(), made->key, made->revision, lay_out);
  delete_other_search_keys(*this, made->key.name);
  return update;
}

Shard::Shard(Site& site, FileReader& key)
    : identification::Shard(site, key, gallery_format(site)) {}

Indicators Shard::evaluate(const Verified<Job>& job, Lifetime lifetime) {
  require_listed(job->shards, job.name());
  const auto plan = job->head.plan.open<SearchPlan>(*this);
  const store::Stamp stamp = plan->list.stamp();
  at_place(job.name(), [&] { stamp.require_young(lifetime.seconds); });
  const std::string& tuned_by = plan->search.tuning;
  BlockSearch& search = *search_.get(
      tuned_by, [&] { return std::make_unique<BlockSearch>(*this, key_name(), tuned_by); });
  return {.shard_number = number(),
          .head = {*this, job->head.plan},
          .grids =
              [this, job, &search] {
                return search.run(job->queries(), job->head.search.probes, blocks(), opener());
              },
          .stamp = [stamp] { return stamp; }};
}

}  // namespace fetool::grote
