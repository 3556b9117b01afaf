#include "cli/protocols/log_commands.hpp"

#include <algorithm>
#include <ctime>

#include <fmt/chrono.h>

#include "cli/commands/results.hpp"
#include "cli/protocols/party_stores.hpp"
#include "core/base/text.hpp"
#include "core/protocol/site.hpp"
#include "core/store/log.hpp"

namespace fetool {
namespace {

store::Time parse_date(const std::string& text) {
  for (const char* format : {"%F", "%FT%R", "%FT%T", "%FT%R%z", "%FT%T%z"}) {
    std::tm fields{};
    const char* end = strptime(text.c_str(), format, &fields);
    const std::tm typed = fields;
    // strptime lets 30 February pass, which timegm then moves into March.
    const std::time_t seconds = timegm(&fields);
    if (end != nullptr && *end == '\0' && text.find('-') == 4 && fields.tm_mday == typed.tm_mday) {
      return store::Time(std::chrono::seconds(seconds - typed.tm_gmtoff));
    }
  }
  throw usage_error("--since: {} is not a date", in_quotes(text))
      .with_hint("write it as 2026-12-01 or 2026-12-01T08:30:00Z");
}

void write_entry(Call& call, const std::string& party, const store::LogEntry& entry) {
  const std::string time =
      fmt::format("{:%FT%TZ}", fmt::gmtime(store::milliseconds_of(entry.wall) / 1000));
  std::vector<std::string> fields{
      time, party, entry.event, entry.device, entry.detail, std::to_string(entry.count), entry.id};
  std::ranges::transform(fields, fields.begin(), escape_unprintable);
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  write_line(call, join(fields, "\t"),
             {{"time", time},
              {"party", party},
              {"event", entry.event},
              {"device", or_null(entry.device)},
              {"detail", or_null(entry.detail)},
              {"count", entry.count},
              {"id", or_null(entry.id)}});
}

// Each party is unlocked before any is changed.
void change_each_store(Call& call, const std::function<void(const store::Database&)>& change) {
  Site site(*call.workflow.protocol, call.keys, call.passphrase, false);
  std::vector<const store::Database*> stores;
  stores.reserve(call.keys.size());
  for (const FileReader& key : call.keys) {
    stores.push_back(&site.party(party_of(key.header())).database());
  }
  for (const store::Database* database : stores) {
    store::Transaction transaction(*database);
    change(*database);
    transaction.commit();
  }
}

void run_log(Call& call) {
  const auto date = call.options.text("since");
  if (const auto id = call.options.text("forget")) {
    if (date) {
      throw usage_error("--since does not apply to --forget");
    }
    change_each_store(
        call, [&](const store::Database& database) { store::Log(database).forget({&*id, 1}); });
    return;
  }
  const store::Time since = date ? parse_date(*date) : store::Time();
  std::vector<std::pair<std::string, store::LogEntry>> all;
  for (const FileReader& key : call.keys) {
    const PartyStore party(key);
    for (store::LogEntry& entry : store::Log::read(party.database, since)) {
      all.emplace_back(party.name, std::move(entry));
    }
  }
  // One party's own order is right even if its clock has been set back.
  if (call.keys.size() > 1) {
    std::ranges::stable_sort(all, {}, [](const auto& one) { return one.second.wall; });
  }
  for (const auto& [party, entry] : all) {
    write_entry(call, party, entry);
  }
}

void change_policy(Call& call) {
  const auto log_ids = call.options.choice("log-ids", {"yes", "no"});
  const auto log_days = call.options.integer("log-days", 1, store::Policy::most_log_days);
  const auto id_quota = call.options.integer("id-quota", 0, store::Policy::highest_quota);
  std::vector<std::string> changes;
  for (const std::string& name : call.options.names()) {
    changes.push_back(name + ' ' + call.options.text(name).value());
  }
  change_each_store(call, [&](const store::Database& database) {
    const store::Policy old = store::Policy::of(database);
    store::Policy{log_ids ? log_ids == "yes" : old.log_ids, log_days.value_or(old.log_days),
                  id_quota.value_or(old.id_quota), old.tuning}
        .save(database);
    const store::Log log(database);
    if (!log.keeps_ids()) {
      log.forget(store::Log::ids_held(database));
    }
    log.add({.event = "policy", .detail = join(changes, ", ")});
  });
}

void run_policy(Call& call) {
  if (!call.options.names().empty()) {
    change_policy(call);
    return;
  }
  for (const FileReader& key : call.keys) {
    const PartyStore party(key);
    const store::Policy policy = store::Policy::of(party.database);
    std::string plain = fmt::format("{}\tlog-ids {}\tlog-days {}", escape_unprintable(party.name),
                                    policy.log_ids ? "yes" : "no", policy.log_days);
    Json line{{"party", party.name}, {"log_ids", policy.log_ids}, {"log_days", policy.log_days}};
    if (call.workflow.protocol->is_server(party.role) && !is_login(*call.workflow.protocol)) {
      plain += fmt::format("\tid-quota {}", policy.id_quota);
      line["id_quota"] = policy.id_quota;
    }
    write_line(call, plain, line);
  }
}

}  // namespace

void add_log_commands(Workflow& workflow) {
  const OptionSpecs of_log{
      {"since", "DATE", "leave out what is earlier: 2026-12-01 or 2026-12-01T08:30:00Z, in UTC"},
      {"forget", "ID", "erase this id from the log, and print nothing"}};
  for (const std::string_view party : parties_with_stores(*workflow.protocol)) {
    OptionSpecs of_policy{
        {"log-ids", "WORD", "yes or no: whether the log holds ids (at first: no)"},
        {"log-days", "N", "how long the log keeps an entry (at first: 90)"}};
    if ((party == everyone || workflow.protocol->is_server(party)) &&
        !is_login(*workflow.protocol)) {
      of_policy.push_back(
          {"id-quota", "N",
           "the most probes an hour that claim one id; 0 for no limit (at first: 2000)"});
    }
    workflow.commands.push_back({party, "log", nothing, results, of_log, run_log});
    workflow.commands.push_back({party, "policy", nothing, results, of_policy, run_policy});
  }
}

}  // namespace fetool
