#include "core/protocol/logging.hpp"

#include <algorithm>
#include <map>

#include "core/base/output_file.hpp"
#include "core/protocol/site.hpp"
#include "core/store/devices.hpp"
#include "core/store/quotas.hpp"

namespace fetool {
namespace {

// The first of these phrases that an error has gives its cause. tests/bats/operating.bats pins
// them.
constexpr auto causes_by_phrase = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"does not know the", "unknown-sender"},
     {"has been revoked", "revoked"},
     {"may not enrol", "may-not-enroll"},
     {"over its quota", "quota"},
     {"allowed in an hour", "quota"},
     {"is locked out", "locked-out"},
     {"was not signed by", "bad-signature"},
     {"is not enrolled", "not-enrolled"},
     {"is enrolled already", "enrolled-already"},
     {"used already", "replay"},
     {"good only once", "replay"},
     {"been used before", "replay"},
     {"has expired", "expired"},
     {"is stale", "stale"},
     {"answers another", "stale"},
     {"one-time key", "one-time-keys"},
     {"of generation", "key-generation"}});

std::string cause_of(const Error& error) {
  for (const auto& [phrase, cause] : causes_by_phrase) {
    if (std::string_view(error.what()).find(phrase) != std::string_view::npos) {
      return std::string(cause);
    }
  }
  return error.failure() == Failure::refused ? "policy" : "bad-input";
}

void write_log(const store::Database& database,
               const std::function<void(const store::Log&)>& write) {
  store::Transaction transaction(database);
  write(store::Log(database));
  transaction.commit();
}

// By their stores alone, as they may have other passphrases, and added devices are in no Site.
void forget_beside(const Party& server, const std::vector<std::string>& ids) {
  for (const auto& entry : std::filesystem::directory_iterator(folder_of(server.folder()))) {
    const std::filesystem::path key_path = entry.path() / party_key_name;
    if (std::error_code barred; !std::filesystem::is_regular_file(key_path, barred)) {
      continue;
    }
    const FileReader key(Source::open(key_path));
    const auto seen = key.header().setup.id == server.setup().id ? store_beside(key) : std::nullopt;
    if (seen && !store::Log::ids_held(*seen).empty()) {
      write_log({seen->path(), store::party_schema(), store::Database::Opening::existing},
                [&](const store::Log& log) { log.forget(ids); });
    }
  }
}

}  // namespace

void log_alone(Party& party, const std::function<void(const store::Log&)>& write) {
  if (party.key_file().source().path() && !party.database().is_read_only()) {
    write_log(party.database(), write);
  }
}

void log_enrolment(const store::Log& log, const std::string& device, std::vector<std::string> ids,
                   store::Enrolling mode) {
  constexpr std::array details{"", "replace", "add"};
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  log.add_people({"enrolment", device, details.at(static_cast<std::size_t>(mode))}, ids);
}

void log_decisions(const store::Log& log, const std::string& device,
                   std::span<const Verdict> verdicts, const std::string& claimed_id) {
  // A batch takes one entry for each result and id.
  std::map<std::pair<Verdict::Result, std::string>, std::int64_t> counts;
  for (const Verdict& verdict : verdicts) {
    if (!log.keeps_ids() || verdict.ids.empty()) {
      ++counts[{verdict.result, log.keeps_ids() ? claimed_id : ""}];
      continue;
    }
    for (const std::string& id : verdict.ids) {
      ++counts[{verdict.result, id}];
    }
  }
  constexpr std::array names{"match", "no-match", "ambiguous"};
  for (const auto& [decision, count] : counts) {
    log.add({"decision", device, names.at(decision.first), count, decision.second});
  }
}

void log_refusal(Party& party, const std::string& sender, const Error& error) noexcept {
  try {
    // The fault is then the store's, which is best left as it is.
    if (std::string_view(error.what()).find(party.database().path()) != std::string_view::npos) {
      return;
    }
    log_alone(party, [&](const store::Log& log) {
      const bool is_listed =
          std::ranges::count(party.fixed_parties(), sender, &PublicIdentity::name) > 0 ||
          store::Devices(party.database()).find(sender);
      log.add_refusal(is_listed ? sender : "", cause_of(error));
    });
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the refusal itself is told
  }
}

void log_removal(Party& server, const std::vector<std::string>& ids) {
  const store::Log log(server.database());
  log.forget(ids);
  log.add({.event = "removal", .count = std::ssize(ids)});
  for (const std::string& id : ids) {
    store::Quotas(server.database(), store::Quotas::of_ids, log.time()).forget(id);
  }
  if (server.site().together()) {
    server.site().run().when_delivered([&server, ids] { forget_beside(server, ids); });
  }
}

Departed::Departed(Party& decider) {
  if (!decider.site().together()) {
    const std::vector<std::string> held = store::Log::ids_held(decider.database());
    unseen_.insert(held.begin(), held.end());
  }
}

void Departed::note_searched(std::span<const std::string> ids) {
  for (std::size_t i = 0; i < ids.size() && first_two_.size() < 2; ++i) {
    first_two_.insert(ids[i]);
  }
  for (std::size_t i = 0; i < ids.size() && !unseen_.empty(); ++i) {
    unseen_.erase(ids[i]);
  }
}

std::vector<std::string> Departed::ids() const {
  // A search of one person may be a claim, which says nothing of the others.
  return first_two_.size() == 1 ? std::vector<std::string>()
                                : std::vector(unseen_.begin(), unseen_.end());
}

}  // namespace fetool
