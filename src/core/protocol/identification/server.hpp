#pragma once

#include "core/base/progress.hpp"
#include "core/protocol/identification/keyring.hpp"
#include "core/protocol/identification/messages.hpp"
#include "core/protocol/identification/search_plan.hpp"
#include "core/protocol/identification/split.hpp"

namespace fetool::identification {

struct Removed {
  std::size_t people = 0;
  std::size_t templates = 0;
  std::int64_t dead_positions = 0;  // Their ciphertext stays until a re-keying.
};

struct Rekeyed {
  std::int64_t templates = 0;
  std::vector<std::string> devices_left;  // Those that have yet to be given the update.
  std::string update_path;
};

// Where in the gallery some templates have been put, in a row.
struct Placed {
  std::int64_t first_position;
  std::size_t count;
};

// The owner of a gallery. A protocol's server derives from it, and adds the cryptography.
class Server : public Party {
 public:
  // For `inspect`.
  static Json facts(const store::Database& database);

  Server(Site& site, FileReader& key, std::unique_ptr<GalleryFormat> format)
      : Party(site, key), format_(std::move(format)) {}

  IdList list();
  Removed remove(const Ids& people);
  // Starts these people's quotas afresh.
  void unlock(const Ids& people);
  Checked check();
  Split split(const SplitOrder& order);
  // Ends a re-keying that has reached the parties of the whole folder.
  Rekeyed report_rekeying();
  // That of the last re-keying, for a party that has missed it.
  KeyUpdate latest_update();

  std::string gallery_key() override { return store::BlockGallery::key_name(database()); }
  std::string revision() override;

  // Locked from the first call of a run until its message is made.
  store::BlockGallery& gallery(store::Access access);
  // That of the last re-keying; one with no name if there has been none.
  StoredKey latest_public_key();

 protected:
  OpenBlock opener();

  // Takes all of the enrolments, or none. place(batch, ids left) stores a batch.
  template <class Batch, class Place>
  Enrolled admit(const All<Enrolment<Batch>>& enrolments, const Admission& admission, Place place) {
    store::BlockGallery& blocks = gallery(store::Access::change);
    require_revision(admission.revision);
    Enrolled enrolled;
    for (const Verified<Enrolment<Batch>>& enrolment : enrolments) {
      begin_enrolment(enrolment.name(), enrolment.sender().name, enrolment->key);
      std::span<const std::string> ids = enrolment->ids;
      Progress progress("storing", ids.size());
      for (Batch& batch : enrolment->batches()) {
        const Placed placed = place(batch, ids.size());
        name_templates(enrolment.name(), placed, ids, admission.mode);
        progress.advance(placed.count);
      }
      if (!ids.empty()) {
        enrolment.damaged("its templates do not fit its ids");
      }
      use_up(enrolment.name(), enrolment->name);
      log_enrolment(store::Log(database()), enrolment.sender().name, enrolment->ids,
                    admission.mode);
      enrolled.count += enrolment->ids.size();
    }
    blocks.commit();
    return enrolled;
  }

  // Those whom the probe is compared with: everyone, or the one person that it or `claim` names.
  template <class Query>
  std::shared_ptr<store::Roster> roster_for(const Verified<Probe<Query>>& probe,
                                            const Claim& claim) {
    require_key(probe.name(), probe.sender().name, probe->key);
    const std::string id = claimed_id(probe.name(), probe->id, claim);
    if (!id.empty() && probe.sender().role != "gate") {
      throw refusal("{}: claims an id, which only a gate may", probe.name());
    }
    return roster_of(id);
  }

  // For take_probe.
  template <class Query>
  static ProbeCount count_probes(const Verified<Probe<Query>>& probe, const Claim& claim) {
    return {probe.sender().name, probe->count, claimed_id(probe.name(), probe->id, claim)};
  }

  // The shards of the last split, for a search of everyone.
  template <class Query>
  ShardList shards_for(const Verified<Probe<Query>>& probe) {
    refuse_claim(probe.name(), probe->id);
    require_key(probe.name(), probe.sender().name, probe->key);
    return current_shards(answer_stamp(probe->stamp()));
  }

  // The one moment of change in a re-keying: until then the other parties keep both keys, and one
  // that is dropped half way leaves the gallery as it was. The message `name` follows from the
  // gallery of `revision`, and `lay_out` gives the gallery its new blocks.
  KeyUpdate commit_rekeying(const std::string& name, const Announcement& key, std::int64_t revision,
                            const std::function<void(store::BlockGallery&)>& lay_out);
  // Refused by policy unless the key is newer than the gallery's.
  void require_newer(const std::string& key);

 private:
  KeyUpdate read_update(std::string_view file);
  void settle_update();
  void require_key(const std::string& name, const std::string& sender, const std::string& key);
  void begin_enrolment(const std::string& name, const std::string& sender, const std::string& key);
  void use_up(const std::string& name, const std::string& enrolment);
  void name_templates(const std::string& name, Placed placed, std::span<const std::string>& ids,
                      store::Enrolling mode);
  static std::string claimed_id(const std::string& name, const std::string& sent,
                                const Claim& claim);
  static void refuse_claim(const std::string& name, const std::string& sent);
  std::shared_ptr<store::Roster> roster_of(const std::string& id);
  ShardList current_shards(Later<store::Stamp> stamp);

  std::unique_ptr<GalleryFormat> format_;
  std::weak_ptr<store::BlockGallery> locked_;
  // Everyone, as of this revision. Reading a large gallery's ids costs as much as searching it.
  std::shared_ptr<store::Roster> everyone_;
  std::int64_t everyone_revision_ = 0;
};

// The error of a re-keying that must start again, with the party that starts one.
Error with_restart(const Error& error, const Party& party);

// Refused by policy unless the first key is of a later generation.
void require_newer_key(const Party& party, const std::string& key, const std::string& than);

}  // namespace fetool::identification
