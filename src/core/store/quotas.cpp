#include "core/store/quotas.hpp"

#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/store/copies.hpp"

namespace fetool::store {

Quotas::Use Quotas::read_use(const Query& row) const {
  return {row.text(0), row.count(1), whole_seconds(row.count(2) + hour_milliseconds - now_)};
}

void Quotas::spend(const std::string& name, std::int64_t probes, std::int64_t quota) const {
  if (quota == 0) {
    return;
  }
  const bool is_known = has_row(database_, "quotas", "kind = ?1 AND name = ?2", kind_, name);
  database_.run("DELETE FROM quotas WHERE hour_start <= ?", now_ - hour_milliseconds);
  Use use;
  if (Query row = database_.query(
          "SELECT name, probes, hour_start FROM quotas WHERE kind = ? AND name = ?", kind_, name);
      is_known && row.next()) {
    use = read_use(row);
  }
  if (use.probes + probes > quota) {
    throw refusal(
        "{} {} would be over its quota of {} an hour: {}",
        kind_ == of_ids ? "the id" : "the device", in_quotes(name), count_of(quota, "probe"),
        probes > quota
            ? fmt::format("this message alone has {}", probes)
            : fmt::format("it has had {}, and the hour ends in {} s", use.probes, use.seconds_left))
        .with_remedy(kind_ == of_ids ? Remedy::raise_id_quota : Remedy::raise_quota, {name});
  }
  database_.run(
      "INSERT INTO quotas VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET probes = probes + ?4",
      kind_, name, now_, probes);
}

void Quotas::refund(const std::string& name, std::int64_t probes) const {
  database_.run(
      "UPDATE quotas SET probes = max(0, probes - ?) WHERE kind = ? AND name = ? AND "
      "hour_start <= ?",
      probes, kind_, name, now_);
}

void Quotas::forget(const std::string& name) const {
  database_.run("DELETE FROM quotas WHERE kind = ? AND name = ?", kind_, name);
}

std::vector<Quotas::Use> Quotas::in_use() const {
  std::vector<Use> all;
  for (Query rows = database_.query("SELECT name, probes, hour_start FROM quotas WHERE kind = ? "
                                    "AND hour_start > ? ORDER BY name",
                                    kind_, now_ - hour_milliseconds);
       rows.next();) {
    all.push_back(read_use(rows));
  }
  return all;
}

}  // namespace fetool::store
