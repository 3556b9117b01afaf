#include "core/workflows/iris/server.hpp"

#include "core/workflows/iris/records.hpp"
#include "core/workflows/parties/login_server.hpp"

namespace fetool::iris {

Login start_login(const Protocol& protocol, Party& server, const std::string& id) {
  const store::Database& database = server.database();
  store::Transaction transaction(database);
  const store::Person person = people_of(server).find(id);
  Record record = record_from_bytes(protocol, person.record, database.path());
  const store::Tag tag = store::Logins(database, protocol.policy).issue_challenge(id);
  transaction.commit();
  return {{tag, person.enrolment, std::move(record.padded_mask)}, std::move(record.padded_code)};
}

std::pair<std::string, Record> redeem(const Protocol& protocol, Party& server, const Probe& probe,
                                      const Admit& admit) {
  const store::Database& database = server.database();
  const std::string id = store::Logins(database, protocol.policy).redeem_challenge(probe.challenge);
  Record record = record_from_bytes(protocol, people_of(server).find(id).record, database.path());
  admit(id, record);
  return {id, std::move(record)};
}

Verdict finish_login(const Protocol& protocol, Party& server, const Probe& probe,
                     const Admit& admit) {
  store::Transaction transaction(server.database());
  const auto [id, record] = redeem(protocol, server, probe, admit);

  // Even a refusal says something of S, so a malformed probe counts as a failure too.
  Verdict verdict;
  std::exception_ptr malformed;
  try {
    const std::vector<Comparison> shifts = compare(protocol, record, probe);
    verdict.score = least_distance(shifts, protocol.min_bits);
    if (is_match(shifts, protocol.min_bits, protocol.threshold, protocol.full_bits)) {
      verdict.result = Verdict::match;
      verdict.ids = {id};
    }
  } catch (const Error&) {
    malformed = std::current_exception();
  }
  store::Logins(server.database(), protocol.policy)
      .record_attempt(id, verdict.result == Verdict::match);
  transaction.commit();
  if (malformed) {
    std::rethrow_exception(malformed);
  }
  return verdict;
}

}  // namespace fetool::iris
