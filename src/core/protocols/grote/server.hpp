#pragma once

#include "core/protocol/identification/server.hpp"
#include "core/protocols/grote/gallery.hpp"

namespace fetool::grote {

// Keeps the encrypted gallery, and compares probes with it under encryption.
class Server : public identification::Server {
 public:
  Server(Site& site, FileReader& key);

  Enrolled enrol(const All<Enrolment>& enrolments, const Admission& admission);
  Indicators evaluate(const Verified<Probe>& probe, const Claim& claim, Lifetime lifetime);
  // This uses the probe up. The job can then be run any number of times, and decided once.
  Job scatter(const Verified<Probe>& probe, Lifetime lifetime);

  OldGallery start_rekeying();
  identification::KeyUpdate finish_rekeying(const Verified<NewGallery>& made);

  void load_keys() override { search_under(gallery_key(), tuning()).prepare_for_many(); }

 private:
  BlockSearch& search_under(const std::string& key, const std::string& tuned_by);
  Search begin_search(const Verified<Probe>& probe, const Claim& claim, Lifetime lifetime);
  Seed pad_for(const std::string& pads, std::uint64_t block) const;
  Pieces<OldGallery::Block> pad_blocks(std::span<const store::GalleryBlock> blocks,
                                       std::string pads);

  identification::KeyCache<std::unique_ptr<BlockSearch>> search_;
};

class Shard : public identification::Shard {
 public:
  Shard(Site& site, FileReader& key);

  // Nothing here is random, so a job that is run again gives the same bytes.
  Indicators evaluate(const Verified<Job>& job, Lifetime lifetime);

 private:
  identification::KeyCache<std::unique_ptr<BlockSearch>> search_;
};

}  // namespace fetool::grote
