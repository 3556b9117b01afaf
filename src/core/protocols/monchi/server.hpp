#pragma once

#include "core/protocol/identification/server.hpp"
#include "core/protocols/monchi/refill.hpp"
#include "core/protocols/monchi/rekeying.hpp"

namespace fetool::monchi {

// What the server knows of the one-time keys, once it has been told of some pools.
struct ServerStock {
  // A pool that was dealt for a smaller gallery.
  struct Shortfall {
    std::string pool;
    std::int64_t dealt_for;
    std::int64_t covers;
  };

  std::int64_t keys = 0;
  std::int64_t templates = 0;
  std::int64_t searches = 0;
  std::vector<Shortfall> shortfalls;
};

// Keeps the encrypted gallery, and scores probes against it. It has no key.
class Server : public identification::Server {
 public:
  static Json facts(const store::Database& database);

  Server(Site& site, FileReader& key);

  Enrolled enrol(const All<Enrolment>& enrolments, const Admission& admission);
  Scores evaluate(const Verified<Probe>& probe, const Claim& claim, Lifetime lifetime);
  Job scatter(const Verified<Probe>& probe, Lifetime lifetime);
  ServerStock note_pools(const All<Pool>& pools);
  // Goes by what the holders have. The result lacks only the size of a refill.
  RefillOrder take_stock(const All<Stock>& stocks);

  OldGallery start_rekeying(const Verified<NewKeys>& keys);
  identification::KeyUpdate finish_rekeying(const All<GalleryShare>& shares);

  void load_keys() override { scheme_of(*this); }

 private:
  // Uses the probe up, and gives its search the next one-time keys.
  Search begin_search(const Verified<Probe>& probe, const Claim& claim, std::int64_t templates,
                      Lifetime lifetime);
};

class Shard : public identification::Shard {
 public:
  Shard(Site& site, FileReader& key);

  // Nothing here is random. A job that is run again, on any copy of the shard, gives the same
  // bytes, so the holders see the input that they have bound its keys to.
  Scores evaluate(const Verified<Job>& job);
};

}  // namespace fetool::monchi
