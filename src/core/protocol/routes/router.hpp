#pragma once

#include "core/protocol/routes/link.hpp"
#include "core/protocol/site.hpp"

// Running an exchange over routes. The party that begins one runs its own steps, and hands each run
// of the others to the protocol's hub. The hub runs its own, and hands each other step to its
// party. So a device needs one route, and what servers say to each other never passes through it.
namespace fetool::routes {

// Some steps of an exchange, on behalf of the party that began it.
struct Leg {
  const Exchange* exchange;
  std::size_t first;
  std::size_t end;
  std::string starter;
  store::Tag tag{};
  Clock::time_point deadline;
  Mailbox messages;
  // Results of other parties' steps, which only the starter can read.
  std::vector<Envelope> results;

  std::span<const Step> steps() const {
    return std::span(exchange->steps).subspan(first, end - first);
  }
};

// Whether the step is one of this role's.
bool plays(std::string_view role, const Step& step);

// The roles that a party of this role needs a route to.
std::vector<std::string_view> needed_routes(const Protocol& protocol, std::string_view role);

// One party's end of its routes. Connections stay open from one exchange to the next.
class Router {
 public:
  explicit Router(Party& own) : own_(own) {}

  bool has_route(std::string_view peer);
  // Throws whatever keeps the peer from answering. Returns the `key` of its reply.
  std::string greet(std::string_view peer);

  // The whole of an exchange that this party may begin. Each wait for the others lasts `patience`
  // at most, and longer only as large messages earn it.
  void run(const Exchange& exchange, Caller& caller, Clock::duration patience = usual_patience);
  // Then calls `finish`, before any of this party's steps counts as delivered.
  void run_leg(Leg& leg, Caller& caller, const std::function<void()>& finish);

 private:
  class StepCaller;

  // Connects to each that is not connected, all at once.
  void connect(const std::vector<std::string_view>& peers, Clock::time_point deadline);
  std::vector<std::string_view> peers_of(std::span<const Step> steps) const;
  void run_from(std::size_t index, Leg& leg, Caller& caller, const std::function<void()>& finish);
  std::string_view hub() const;
  bool is_hub() const { return own_.role() == hub(); }
  // Returns the parties whose replies are due.
  std::vector<std::string_view> send_orders(std::size_t first, std::size_t end, Leg& leg,
                                            Caller& caller);
  void take_replies(const std::vector<std::string_view>& peers, Leg& leg);
  void hand_over(std::size_t first, std::size_t end, Leg& leg, Caller& caller);
  void take_results(std::span<const Step> steps, Leg& leg, Caller& caller);
  void run_once(const Exchange& exchange, Caller& caller);

  Party& own_;
  Clock::duration patience_ = usual_patience;
  std::map<std::string_view, std::unique_ptr<Link>> links_;
};

}  // namespace fetool::routes
