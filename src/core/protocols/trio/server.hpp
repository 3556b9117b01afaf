#pragma once

#include "core/protocol/arguments.hpp"
#include "core/protocol/identification/server.hpp"
#include "core/protocols/trio/in_step.hpp"
#include "core/protocols/trio/repair.hpp"
#include "core/protocols/trio/upkeep_messages.hpp"
#include "core/store/share_gallery.hpp"

namespace fetool::trio {

// Names the keys and the roster, and is the same at servers that are in step.
std::string gallery_digest(const store::ShareGallery::State& state);

// One of the three. Each has a share of every template, and all run the same steps, but that only A
// and B see the others' words, and that A leads.
class Server : public Party {
 public:
  Server(Site& site, FileReader& key)
      : Party(site, key), index_(server_of(role())), keyring_(*this) {}

  // server.cpp: the gallery. Where all three change in one run, A is last. So on one machine it
  // commits for all, and over routes nothing is left at A if another has refused.
  Enrolled enrol(const All<Enrolment>& enrolments, const Admission& admission);
  Notice give_notice(const All<Enrolment>& enrolments, const Admission& admission);
  void heed_notice(const Verified<Notice>& notice, const Admission& admission);
  void enrol_before_hub(const All<Enrolment>& enrolments, const Admission& admission);
  identification::Removed remove(const Ids& people);
  Removal order_removal(const Ids& people);
  identification::Removed take_removal(const Verified<Removal>& removal);
  void remove_before_hub(const Verified<Removal>& removal);
  IdList list();
  void unlock(const Ids& people);
  Checked check();

  // search.cpp
  Evaluation evaluate(const Verified<Probe>& probe, const Claim& claim, Lifetime lifetime);
  Job scatter(const Verified<Probe>& probe, Lifetime lifetime);

  // sharing.cpp: A's and B's steps. Embeddings take the first, and iris codes the other two.
  Answer answer(const All<Evaluation>& evaluations);
  Opening open(const All<Evaluation>& evaluations);
  Answer conjoin(const All<Opening>& openings);

  // shards.cpp
  identification::Split split(const identification::SplitOrder& given);

  // rekeying.cpp
  RekeyingStart start_rekeying();
  KeyOffer offer_keys(const Verified<RekeyingStart>& start);
  KeyUpdate finish_rekeying(const All<KeyOffer>& given);
  void take_update(const Verified<KeyUpdate>& update);
  KeyUpdate latest_update();
  identification::Rekeyed report_rekeying();

  // repair.cpp
  RepairRequest request_repair();
  RepairPart give_part(const Verified<RepairRequest>& request, const Fingerprint& expected);
  Repaired take_parts(const All<RepairPart>& parts);
  // Bad input unless the part answers this server's last request.
  Identity repair_opener(const RepairPart& part, const std::string& name);

  // For the message `name`. Bad input unless that is sealed to the gallery's keys.
  Identity opener(const std::string& key, const std::string& name, const std::string& sender);
  store::ShareGallery::State state() { return store::ShareGallery::state(database()); }
  Standing standing();
  bool has_keys() { return keyring_.has(gallery_key()); }
  std::string gallery_key() override { return state().key; }
  std::string revision() override { return gallery_digest(state()); }

 private:
  const Encoding& encoding() const { return settings_of(*this).encoding; }
  std::shared_ptr<store::ShareGallery> lock_gallery(store::Access access);
  // Locked from the first call of a run until its message is made.
  store::ShareGallery& gallery(store::Access access);
  // This server, or on one machine all three.
  std::vector<Server*> at_hand();
  store::ShareGallery& begin_change();
  void commit_change();
  identification::Removed erase(const std::vector<std::string>& ids);
  void require_enrolled(const std::vector<std::string>& ids);
  ServerKeys keys_of(const std::string& key);
  void require_key(const std::string& key, const std::string& name, const std::string& sender);

  Search begin_search(const Verified<Probe>& probe, const std::string& claim,
                      std::span<const Test> tests, const store::ShareBlocks& blocks,
                      std::int64_t shards, Lifetime lifetime);
  Comparer checked_comparer(const All<Evaluation>& three);
  Answer blank_answer(const Search& search);
  std::vector<identification::ShardEntry> current_shards();

  Seed offered_seed(const std::string& attempt, bool may_draw);
  void move_to(const KeyUpdate& update, ByteView as_sent, const Agreement& agreed,
               const Seed& slopes);
  void settle(const std::string& key);
  void keep_only(const std::string& key);

  std::size_t index_;
  identification::Keyring keyring_;
  std::weak_ptr<store::ShareGallery> locked_;
};

// The rows of some people, at another host. It has no store, and no key of its server's: each job
// brings those of its own part of one search.
class Shard : public Party {
 public:
  Shard(Site& site, FileReader& key);

  Evaluation evaluate(const Verified<Job>& job);
  Checked check();
  // Bad input unless the plan of the job `name` lists this shard as it is now.
  void require_listed(const Plan& plan, const std::string& job) const;

 private:
  std::size_t number_;
  store::ShareBlocks blocks_;
};

// Enough to keep the threads busy, in bounded memory.
std::size_t slices_at_once();

// A server's or a shard's pass. `read` appends the rows' ids too, if it is given a place for them.
using ReadWithIds = std::function<void(std::size_t first, std::size_t count, const TakeRows& take,
                                       std::string* ids)>;
Evaluation evaluate_rows(const Encoding& encoding, const Search& search, std::vector<Test> tests,
                         const Keys& keys, std::span<const std::uint32_t> probe_bits,
                         ReadWithIds read);

}  // namespace fetool::trio
