#include "core/protocol/routes/service.hpp"

#include <algorithm>

#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/protocol/arguments.hpp"
#include "core/protocol/logging.hpp"
#include "core/protocol/permissions.hpp"
#include "core/protocol/results.hpp"
#include "core/store/devices.hpp"

namespace fetool::routes {
namespace {

constexpr std::size_t most_hello_bytes = std::size_t{8} << 10;
constexpr std::chrono::hours longest_silence{1};
// An order may ask for no more patience than this, beside what its messages earn.
constexpr std::chrono::hours longest_order{24};
// So that the caller hears which party was slow, before it gives up itself.
constexpr std::chrono::milliseconds time_to_reply{500};
constexpr std::uint64_t most_probe_bytes = std::uint64_t{4} << 30;

// Whatever went wrong, as the caller should hear it.
Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {Failure::system, "out of memory"};
  } catch (const std::exception& error) {
    return {Failure::system, error.what()};
  }
}

// Gives steps the arguments that an order brought, or else their defaults, and seals their results
// to the party that began the exchange.
class OrderCaller final : public Caller {
 public:
  OrderCaller(Party& own, Leg& leg, ByteReader sent) : own_(own), leg_(leg) {
    Chunk chunk(sent);
    for (const Step& step : leg.steps()) {
      for (const ArgumentType& argument : step.arguments) {
        const auto value = values_[argument.type] = argument.make(own.setup().params);
        if (argument.fields != nullptr) {
          argument.fields(value.get(), chunk);
        }
      }
    }
    sent.expect_end();
  }

  bool changes_someone() const {
    const auto found = values_.find(typeid(Admission));
    return found != values_.end() &&
           static_cast<const Admission*>(found->second.get())->mode != store::Enrolling::fresh;
  }

  void take_result(const std::any& result) override {
    if (const auto* verdicts = std::any_cast<Verdicts>(&result);
        verdicts != nullptr && verdicts->stopped_by) {
      std::rethrow_exception(verdicts->stopped_by);
    }
    if (Result::travels(result.type())) {
      leg_.results.emplace_back(own_, Result{leg_.starter, leg_.tag, result});
    }
  }
  // The router sends messages on.
  void write(const Envelope& /*message*/) override {}
  void deliver() override {}
  // The service logs those that it replies with, whoever made them.
  void note_refusal(Party& /*party*/, const std::string& /*sender*/,
                    const Error& /*error*/) override {}
  void* find_argument(std::type_index type) override { return values_.at(type).get(); }

 private:
  Party& own_;
  Leg& leg_;
  std::map<std::type_index, std::shared_ptr<void>> values_;
};

class Service {
 public:
  Service(Party& own, Connection& connection) : own_(own), connection_(connection), router_(own) {}

  std::optional<Error> run(int stop) {
    connection_.deadline = Clock::now() + greeting_time;
    for (bool is_first = true; connection_.await(stop); is_first = false) {
      connection_.deadline = Clock::now() + greeting_time;
      const SecretBytes request =
          receive_framed(connection_, is_first ? most_hello_bytes : most_framed_bytes);
      const Envelope message(request, connection_.name());
      ticket_ = ticket_for(invitation_, request);
      const std::string claimed_name = message.sender();
      try {
        own_.require_current_store();
        if (is_first) {
          find_reader(claimed_name);
          caller_ = message.open<Hello>(own_).sender();
          reply({}, {});
          // A greeting can be a recording. Its first order shows that it is not.
          connection_.deadline = Clock::now() + first_order_time;
        } else {
          obey(message.open<Order>(own_));
          connection_.deadline = Clock::now() + longest_silence;
        }
      } catch (...) {
        Error error = current_error();
        if (error.failure() != Failure::system) {
          log_refusal(own_, claimed_name, error);
        }
        reply(error, {}, false);
        return error;
      }
    }
    return std::nullopt;
  }

 private:
  static constexpr std::chrono::seconds first_order_time{10};

  std::string_view hub() const { return own_.site().protocol().hub(); }

  // A revoked device is still told in private.
  void find_reader(const std::string& name) {
    const auto fixed = std::ranges::find(own_.fixed_parties(), name, &PublicIdentity::name);
    if (fixed != own_.fixed_parties().end()) {
      reader_ = *fixed;
    } else if (const auto device = store::Devices(own_.database()).find(name)) {
      reader_ = device->identity;
    }
  }

  void reply(std::optional<Error> refusal, const Enclosures& enclosures, bool goes_on = true) {
    invitation_ = goes_on ? to_hex(store::fresh_tag()) : "";
    std::string key;
    if (goes_on) {
      // The hub can then tell whether its fellow servers are in step with it.
      const Protocol& protocol = own_.site().protocol();
      const bool is_fellow = protocol.is_server(caller_.role) && protocol.is_server(own_.role());
      key = is_fellow ? own_.describe_gallery().revision : own_.gallery_key();
    }
    connection_.deadline = Clock::now() + usual_patience + time_for(enclosures.size());
    send_framed(connection_,
                message_to_bytes(Envelope(own_, Reply{ticket_, reader_, invitation_, key,
                                                      std::move(refusal), enclosures})));
    enclosures.send(connection_);
  }

  // The server takes each run of steps between two of a starter's. Any other party takes one step
  // of its own, from the server.
  bool may_order(const Exchange& exchange, std::size_t first, std::size_t end) const {
    if (own_.role() != hub()) {
      return caller_.role == hub() && !exchange.starters.empty() &&
             !exchange.may_start(own_.role()) && end == first + 1 &&
             plays(own_.role(), exchange.steps[first]);
    }
    const auto is_callers = [&](const Step& step) { return plays(caller_.role, step); };
    return caller_.role != hub() && exchange.may_start(caller_.role) &&
           std::ranges::none_of(std::span(exchange.steps).subspan(first, end - first),
                                is_callers) &&
           (first == 0 || is_callers(exchange.steps[first - 1])) &&
           (end == exchange.steps.size() || is_callers(exchange.steps[end]));
  }

  // Before any is read. Only an enrolment can be long, and so its sender must have that right.
  void check_enclosures(const Exchange& exchange, const Step& first,
                        const Enclosures& enclosures) const {
    const bool is_from_server = caller_.role == hub();
    if (first.takes == nullptr ? !enclosures.entries.empty()
                               : !is_from_server && enclosures.entries.size() != 1) {
      throw bad_input("the order encloses other messages than its step takes");
    }
    if (exchange.steps.back().result == typeid(Enrolled) || exchange.use == Exchange::vetting) {
      require_may_enrol(own_, caller_.name);
    }
    if (exchange.steps.back().result != typeid(Enrolled) && !is_from_server &&
        enclosures.size() > most_probe_bytes) {
      throw bad_input("a probe of over {} is not read", human_size(most_probe_bytes));
    }
  }

  Leg admit(const Verified<Order>& order) const {
    const std::vector<Exchange>& exchanges = own_.site().protocol().exchanges;
    if (order.sender().name != caller_.name || order->invitation != invitation_) {
      throw refusal("the order was not made for this connection");
    }
    const Exchange* exchange =
        order->exchange < std::ssize(exchanges) ? &exchanges[order->exchange] : nullptr;
    if (exchange == nullptr || order->end_step > std::ssize(exchange->steps) ||
        !may_order(*exchange, order->first_step, order->end_step)) {
      throw refusal("{} may not ask the {} for that", caller_.name, own_.role());
    }
    check_enclosures(*exchange, exchange->steps[order->first_step], order->enclosures);
    const auto patience =
        std::min<Clock::duration>(std::chrono::milliseconds(order->milliseconds),
                                  longest_order + time_for(order->enclosures.size()));
    return {exchange,
            static_cast<std::size_t>(order->first_step),
            static_cast<std::size_t>(order->end_step),
            own_.role() == hub() ? caller_.name : order->starter,
            order->tag,
            Clock::now() + patience - time_to_reply};
  }

  // The messages that the caller's next step takes, and the results.
  static Enclosures outcome_of(const Leg& leg) {
    Enclosures enclosures;
    const MessageKind* made = leg.steps().back().makes;
    for (const Envelope& message : leg.messages.of_kind(made)) {
      enclosures.add(message);
    }
    for (const Envelope& result : leg.results) {
      enclosures.add(result);
    }
    return enclosures;
  }

  void check_permissions(const Leg& leg, const OrderCaller& caller) const {
    if (leg.exchange->decides()) {
      own_.peer(leg.starter);  // No step is spent on a device that would get no answer.
    }
    // A door is the machine that a thief can reach.
    const auto is_door_of = [&](const Exchange& any) {
      return any.decides() && any.use != Exchange::vetting && any.may_start(caller_.role);
    };
    if (caller.changes_someone() &&
        std::ranges::any_of(own_.site().protocol().exchanges, is_door_of)) {
      throw refusal("a device that logs people in cannot replace anyone, or add to them")
          .with_remedy(Remedy::remove_at_server);
    }
  }

  // A fault up to the end of the order's messages ends the connection. A later one is only refused.
  void obey(const Verified<Order>& order) {
    Leg leg = admit(order);
    connection_.deadline = Clock::now() + usual_patience;
    const std::vector<Envelope> messages = order->enclosures.receive(connection_, caller_.name);
    const auto upkeep = [&](const std::optional<Error>& refused, bool is_urgent) {
      const auto hook = own_.site().protocol().upkeep;
      return hook != nullptr && own_.role() == hub() && leg.exchange->decides() &&
             hook(own_, router_, is_urgent, refused);
    };
    bool has_replied = false;
    try {
      OrderCaller caller(own_, leg, {order->arguments, order.name()});
      check_permissions(leg, caller);
      for (const Envelope& message : messages) {
        // Only what its first step takes, so that a caller cannot speak for a later party.
        if (leg.steps().front().takes == nullptr ||
            message.kind() != leg.steps().front().takes->name) {
          throw bad_input("{}: is of the wrong kind", message.name());
        }
        // Or a door could have another's probe decided, and be told who it is.
        if (own_.role() == hub() && message.sender() != caller_.name) {
          throw refusal("{}: is not its own", message.name());
        }
        leg.messages.post(message);
      }
      upkeep({}, true);
      router_.run_leg(leg, caller, [&] {
        const Enclosures outcome = outcome_of(leg);
        has_replied = true;
        reply({}, outcome);
      });
      upkeep({}, false);
    } catch (...) {
      Error error = current_error();
      if (has_replied) {
        return;  // If it was the connection that failed, the next wait ends.
      }
      try {
        error = upkeep(error, true) ? error.with_hint({}).with_remedy(Remedy::try_again) : error;
      } catch (const Error& cause) {
        error = cause;
      }
      if (error.failure() != Failure::system && error.remedy() != Remedy::try_again) {
        log_refusal(own_, leg.starter, error);
      }
      reply(error, {});
    }
  }

  Party& own_;
  Connection& connection_;
  Router router_;
  PublicIdentity caller_;
  std::optional<PublicIdentity> reader_;
  std::string ticket_;
  std::string invitation_;
};

}  // namespace

std::optional<Error> serve(Party& own, Connection& connection, int stop) {
  return Service(own, connection).run(stop);
}

}  // namespace fetool::routes
