#pragma once

#include "core/protocol/routes/messages.hpp"

namespace fetool::routes {

// The calling end of a route: a connection on which the party at the other end has answered a
// greeting. That party's refusals are thrown as they came, with their status. Anything else that
// goes wrong is a failure of the system, after which the link is of no more use.
class Link {
 public:
  // Sends the greeting, so that several peers can start at once.
  Link(Party& own, const store::Route& route, Clock::time_point deadline);
  // Waits for its answer, if that has yet to come.
  void greet();

  bool is_usable() const { return !greeted_ || (is_sound_ && connection_.is_idle()); }
  // The name of the peer's gallery key, as of its last reply.
  const std::string& key() const { return key_; }

  void send(Order order, Clock::time_point deadline);
  std::vector<Envelope> receive();

 private:
  void send_message(const Envelope& message, const Enclosures& enclosures);

  Party& own_;
  std::string peer_;
  Connection connection_;
  std::string ticket_;
  std::string invitation_;
  std::string key_;
  bool greeted_ = false;
  bool is_sound_ = false;  // No reply is due, and nothing has failed.
};

}  // namespace fetool::routes
