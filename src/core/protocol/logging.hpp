#pragma once

#include <set>

#include "core/protocol/party.hpp"
#include "core/protocol/results.hpp"
#include "core/store/id_rules.hpp"
#include "core/store/log.hpp"

// How steps write to store::Log.
namespace fetool {

// For a step with no transaction of its own. Does nothing if the party's store cannot be written.
void log_alone(Party& party, const std::function<void(const store::Log&)>& write);

// `ids` has one for each template, with a person's in a row.
void log_enrolment(const store::Log& log, const std::string& device, std::vector<std::string> ids,
                   store::Enrolling mode);

// `claimed_id` may be empty.
void log_decisions(const store::Log& log, const std::string& device,
                   std::span<const Verdict> verdicts, const std::string& claimed_id);

// For a message or a sender that the party has turned away. `sender` is only what it calls itself,
// and is left out unless the party lists that name. Nothing of the error's text is kept, as that
// may quote an id. No Transaction may be open, and a failure to write is passed over.
void log_refusal(Party& party, const std::string& sender, const Error& error) noexcept;

// In the transaction that removes them: the server's log and quotas forget these people. So do the
// logs of the rest of a whole folder, once the run is through.
void log_removal(Party& server, const std::vector<std::string>& ids);

// A party that decides is not told of removals, but sees who has been searched. These are the ids
// in its log that a search of everyone has left out.
class Departed {
 public:
  explicit Departed(Party& decider);

  // Once for each part of the search.
  void note_searched(std::span<const std::string> ids);
  std::vector<std::string> ids() const;

 private:
  std::set<std::string> unseen_;
  std::set<std::string> first_two_;  // Of the people searched.
};

}  // namespace fetool
