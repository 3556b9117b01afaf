#include "cli/protocols/status_command.hpp"

#include "cli/commands/results.hpp"
#include "cli/protocols/party_stores.hpp"
#include "core/base/text.hpp"
#include "core/protocol/login/server.hpp"
#include "core/protocol/routes/router.hpp"
#include "core/protocol/tuning.hpp"
#include "core/store/block_gallery.hpp"
#include "core/store/devices.hpp"
#include "core/store/head_count.hpp"
#include "core/store/hourly_logins.hpp"
#include "core/store/policy.hpp"
#include "core/store/routes.hpp"

namespace fetool {
namespace {

// Prints the lines of one party.
class StatusReport {
 public:
  StatusReport(Call& call, const FileReader& key)
      : call_(call), party_(key), now_(store::peek_time(party_.database)) {}

  void write() {
    if (protocol().is_server(party_.role)) {
      write_gallery();
      write_quotas();
    } else {
      line("store", true, "opens", Json::object());
    }
    write_pool();
    write_routes();
  }

 private:
  const Protocol& protocol() const { return *call_.workflow.protocol; }

  void line(std::string_view check, bool ok, const std::string& text, const Json& facts) {
    Json object{{"party", party_.name}, {"ok", ok}, {"check", check}, {"text", text}};
    object.update(facts);
    write_line(call_,
               fmt::format("{}\t{}\t{}\t{}", escape_unprintable(party_.name),
                           ok ? "ok" : "attention", check, escape_unprintable(text)),
               object);
    call_.exit_status = ok ? call_.exit_status : 1;
  }

  void write_gallery() {
    const std::int64_t enrolled = store::head_count(party_.database);
    line("gallery", true, fmt::format("{} enrolled", enrolled), {{"enrolled", enrolled}});
    if (call_.command.party == everyone && party_.role != protocol().hub()) {
      const auto hub = std::ranges::find(call_.keys, protocol().hub(), [](const FileReader& key) {
        return party_of(key.header());
      });
      write_step(protocol().hub(),
                 hub != call_.keys.end() && standing_of(PartyStore(*hub)) == standing_of(party_));
    }
    if (is_login(protocol())) {
      write_lockouts(tuned(call_.setup().params, store::Policy::of(party_.database).tuning));
    }
  }

  Json standing_of(const PartyStore& server) const {
    return {protocol().facts(server.role, server.database),
            store::Policy::of(server.database).tuning};
  }

  void write_step(std::string_view peer, bool is_in_step) {
    line("step", is_in_step,
         is_in_step ? fmt::format("is in step with {}", peer)
                    : fmt::format("is out of step with {}; see `fetool gallery repair`", peer),
         {{"peer", peer}});
  }

  void write_lockouts(const Json& params) {
    const store::LoginPolicy policy = login::policy_from_json(params);
    for (const auto& [id, failures, left] :
         store::Logins(party_.database, policy, now_).lockouts()) {
      line("lockout", false,
           fmt::format("{} is locked out {} after {}", id,
                       left ? fmt::format("for another {} s", *left) : "until it is unlocked",
                       count_of(failures, "failed attempt")),
           {{"id", id}, {"failures", failures}, {"seconds_left", left ? Json(*left) : Json()}});
    }
    const std::int64_t limit =
        params.contains("max_queries") ? integer_field(params, "max_queries", 0, INT64_MAX) : 0;
    for (const auto& use : store::HourlyLogins(party_.database, limit, now_).at_limit()) {
      write_if_spent("id", use, limit);
    }
  }

  void write_if_spent(const char* what, const store::Quotas::Use& use, std::int64_t quota) {
    if (quota > 0 && use.probes >= quota) {
      line("quota", false,
           fmt::format("the {} {} has had its {}, and the hour ends in {} s", what, use.name,
                       count_of(quota, "probe"), use.seconds_left),
           {{what, use.name}, {"quota", quota}, {"seconds_left", use.seconds_left}});
    }
  }

  void write_quotas() {
    const store::Database& database = party_.database;
    for (const auto& use : store::Quotas(database, store::Quotas::of_devices, now_).in_use()) {
      if (const auto device = store::Devices(database).find(use.name); device && !device->revoked) {
        write_if_spent("device", use, device->rights.quota);
      }
    }
    const std::int64_t id_quota = store::Policy::of(database).id_quota;
    for (const auto& use : store::Quotas(database, store::Quotas::of_ids, now_).in_use()) {
      write_if_spent("id", use, id_quota);
    }
  }

  // No pool is missed before its first use by a whole folder, which matches without one, or by a
  // server that can fetch one.
  void write_pool() {
    const Json facts = protocol().facts != nullptr ? protocol().facts(party_.role, party_.database)
                                                   : Json::object();
    if (!facts.contains("next_key") ||
        (party_.role != server_role && !facts.contains("one_time_keys_left"))) {
      return;
    }
    const Json keys = facts.value("one_time_keys_left", Json());
    const Json searches = facts.value("searches_left", Json());
    const bool is_needless =
        (call_.command.party == everyone || store::Routes(party_.database).find("dealer")) &&
        facts["next_key"] == 0;
    std::string text = "has been told of no pool";
    if (!keys.is_null()) {
      text = count_of(keys.get<std::uint64_t>(), "one-time key") + " left";
    }
    if (!searches.is_null()) {
      text =
          fmt::format("{} search{} left", searches.get<std::int64_t>(), searches == 1 ? "" : "es");
    }
    const bool can_search = !keys.is_null() && keys != 0 && searches != 0;
    line("pool", can_search || is_needless || facts.value("templates", 1) == 0, text,
         {{"one_time_keys_left", keys}, {"searches_left", searches}});
  }

  // A party with no route at all uses files. Only one that has some is unlocked, to sign greetings.
  void write_routes() {
    if (store::Routes(party_.database).list().empty()) {
      return;
    }
    Site site(protocol(), call_.keys, call_.passphrase, false);
    routes::Router router(site.party(party_.role));
    for (const std::string_view peer : routes::needed_routes(protocol(), party_.role)) {
      const auto tell = [&](bool ok, std::string_view state, const std::string& text) {
        line("route", ok, text, {{"peer", peer}, {"state", state}});
      };
      if (!router.has_route(peer)) {
        // A dealer may well be kept offline.
        tell(!takes_part(protocol(), peer, "match"), "missing",
             fmt::format("there is no route to {}", peer));
        continue;
      }
      std::string theirs;
      try {
        theirs = router.greet(peer);
      } catch (const Error& error) {
        // Its hint would be to run this command.
        tell(false, "fails", fmt::format("the route to {} fails: {}", peer, error.what()));
        continue;
      }
      tell(true, "answers", fmt::format("{} answers", peer));
      if (protocol().is_server(party_.role) && protocol().is_server(peer)) {
        write_step(peer, theirs == site.party(party_.role).describe_gallery().revision);
      }
    }
  }

  Call& call_;
  PartyStore party_;
  store::Time now_;
};

void run_status(Call& call) {
  for (const FileReader& key : call.keys) {
    StatusReport(call, key).write();
  }
}

}  // namespace

void add_status_command(Workflow& workflow) {
  for (const std::string_view party : parties_with_stores(*workflow.protocol)) {
    workflow.commands.push_back({party, "status", nothing, results, {}, run_status});
  }
}

}  // namespace fetool
