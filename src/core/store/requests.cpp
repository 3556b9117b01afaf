#include "core/store/requests.hpp"

#include "core/base/error.hpp"

namespace fetool::store {
namespace {

constexpr std::string_view ask_again = "encrypt the probe again";

template <class Unit>
bool is_near_now(std::int64_t time, std::int64_t most_seconds) {
  const std::int64_t now = time_in<Unit>();
  const std::int64_t span = Unit(std::chrono::seconds(most_seconds)).count();
  return now - span <= time && time <= now + span;
}

}  // namespace

void require_made_within(std::int64_t made, std::int64_t most_seconds, const std::string& file) {
  if (!is_near_now<std::chrono::seconds>(made, most_seconds)) {
    throw refusal("{}: has expired: it was not made within {} seconds of now", file, most_seconds)
        .with_hint(fmt::format("{}, and check that the parties' clocks agree", ask_again));
  }
}

void Requests::open(const std::string& name) {
  database_.run("INSERT INTO requests VALUES (?)", name);
  database_.run("INSERT INTO request_times VALUES (?, ?)", name,
                time_in<std::chrono::milliseconds>());
  transaction_.commit();
}

void Requests::close(const std::string& name, const std::string& file,
                     std::optional<std::int64_t> most_seconds) {
  const std::int64_t opened =
      database_.integer("SELECT coalesce(max(opened), 0) FROM request_times WHERE name = ?", name);
  if (database_.run("DELETE FROM requests WHERE name = ?", name) == 0) {
    throw refusal("{}: answers a probe that has been decided already", file)
        .with_hint(fmt::format("an answer is good only once; {}", ask_again));
  }
  if (most_seconds && !is_near_now<std::chrono::milliseconds>(opened, *most_seconds)) {
    throw refusal("{}: has expired: its probe was not made within {} s of now", file, *most_seconds)
        .with_hint(std::string(ask_again));
  }
  transaction_.commit();
}

std::int64_t Requests::number_probe(ByteView name, const std::string& file) {
  // Numbers follow the clock, so that they still rise after the server is restored from a backup.
  const std::int64_t number =
      std::max(database_.integer("SELECT coalesce(max(number), 0) + 1 FROM probes"),
               time_in<std::chrono::seconds>() << 16);
  if (database_.run("INSERT OR IGNORE INTO probes VALUES (?, ?)", number, name) == 0) {
    throw refusal("{}: has been searched for before, and is good only once", file)
        .with_hint(std::string(ask_again));
  }
  transaction_.commit();
  return number;
}

void Requests::take_answer(const std::string& gate, std::int64_t number, const std::string& file) {
  if (database_.run("INSERT INTO answers VALUES (?1, ?2) ON CONFLICT DO UPDATE SET number = ?2"
                    "  WHERE number < ?2",
                    gate, number) == 0) {
    throw refusal("{}: is stale: this answer to {}, or a later one, has been decided already", file,
                  gate)
        .with_hint(fmt::format("{}; searches that overlap need a gate each", ask_again));
  }
  transaction_.commit();
}

}  // namespace fetool::store
