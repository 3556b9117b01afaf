#include "core/protocol/routes/link.hpp"

#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/protocol/party.hpp"

namespace fetool::routes {

Link::Link(Party& own, const store::Route& route, Clock::time_point deadline)
    : own_(own), peer_(route.peer), connection_(route) {
  connection_.deadline = std::min(deadline, Clock::now() + greeting_time);
  send_message(Envelope(own_, Hello{to_hex(store::fresh_tag())}), {});
}

void Link::greet() {
  if (!std::exchange(greeted_, true)) {
    receive();
  }
}

void Link::send_message(const Envelope& message, const Enclosures& enclosures) {
  is_sound_ = false;
  const SecretBytes bytes = message_to_bytes(message);
  ticket_ = ticket_for(invitation_, bytes);
  try {
    send_framed(connection_, bytes);
    enclosures.send(connection_);
  } catch (const Error& error) {
    // A peer that refuses may hang up without reading on. receive() finds its reason, or fails.
    if (error.failure() != Failure::system) {
      throw;
    }
  }
}

void Link::send(Order order, Clock::time_point deadline) {
  connection_.deadline = deadline + time_for(order.enclosures.size());
  order.reader = peer_;
  order.invitation = invitation_;
  order.milliseconds = std::max<std::int64_t>(
      std::chrono::floor<std::chrono::milliseconds>(connection_.deadline - Clock::now()).count(),
      0);
  const Enclosures enclosures = order.enclosures;
  send_message(Envelope(own_, std::move(order)), enclosures);
}

std::vector<Envelope> Link::receive() {
  std::optional<Verified<Reply>> reply;
  std::vector<Envelope> messages;
  try {
    reply = Envelope(receive_framed(connection_, most_framed_bytes), connection_.name())
                .open<Reply>(own_);
    if (reply->sender().name != peer_) {
      throw bad_input("{}: leads to {}", connection_.name(), reply->sender().name);
    }
    if ((*reply)->ticket != ticket_) {
      throw bad_input("{}: brought the reply to another request", connection_.name());
    }
    messages = (*reply)->enclosures.receive(connection_, peer_);
  } catch (const Error& error) {
    throw Error(Failure::system, error.what()).with_remedy(Remedy::check_route);
  }
  invitation_ = (*reply)->invitation;
  key_ = (*reply)->key;
  is_sound_ = !invitation_.empty();
  if (const std::optional<Error>& refusal = (*reply)->refusal) {
    throw refusal->at(peer_);
  }
  return messages;
}

}  // namespace fetool::routes
