#include "core/protocol/routes/router.hpp"

#include <algorithm>

#include "core/base/remedy.hpp"
#include "core/protocol/freshness.hpp"
#include "core/protocol/results.hpp"
#include "core/store/bulk_files.hpp"

namespace fetool::routes {
namespace {

void add_role(std::vector<std::string_view>& roles, std::string_view role) {
  if (std::ranges::count(roles, role) == 0) {
    roles.push_back(role);
  }
}

// Devices cannot be called. They fetch what they have missed when they next call.
void add_callable_roles(std::vector<std::string_view>& roles, const Protocol& protocol,
                        std::span<const Step> steps) {
  for (const Step& step : steps) {
    for (const std::string_view role : step.roles) {
      if (role != protocol.hub() && !protocol.is_device(role)) {
        add_role(roles, role);
      }
    }
  }
}

// The server has put the cause right, or the next greeting will.
bool is_worth_repeating(const Error& error) {
  return error.remedy() == Remedy::give_key_update || error.remedy() == Remedy::try_again;
}

}  // namespace

bool plays(std::string_view role, const Step& step) {
  return std::ranges::count(step.roles, role) > 0;
}

std::vector<std::string_view> needed_routes(const Protocol& protocol, std::string_view role) {
  std::vector<std::string_view> roles;
  for (const Exchange& exchange : protocol.exchanges) {
    if (role != protocol.hub() && exchange.may_start(role)) {
      add_role(roles, protocol.hub());
    } else if (role == protocol.hub() && !exchange.starters.empty()) {
      std::vector<std::string_view> called;
      add_callable_roles(called, protocol, exchange.steps);
      for (const std::string_view other : called) {
        if (!exchange.may_start(other)) {
          add_role(roles, other);
        }
      }
    }
  }
  return roles;
}

// Runs one of the party's own steps. Delivering its message is running the rest of the leg.
class Router::StepCaller final : public Caller {
 public:
  StepCaller(Leg& leg, Caller& outer, std::function<void()> rest)
      : leg_(leg), outer_(outer), rest_(std::move(rest)), awaited_{leg.tag} {}

  void take_result(const std::any& result) override { outer_.take_result(result); }
  void write(const Envelope& message) override {
    leg_.messages.post(Envelope(message.parcel(), {}));
  }
  void deliver() override { rest_(); }
  void note_refusal(Party& party, const std::string& sender, const Error& error) override {
    outer_.note_refusal(party, sender, error);
  }
  void* find_argument(std::type_index type) override {
    return type == typeid(Awaited) ? &awaited_ : outer_.find_argument(type);
  }

 private:
  Leg& leg_;
  Caller& outer_;
  std::function<void()> rest_;
  Awaited awaited_;
};

std::string_view Router::hub() const {
  return own_.site().protocol().hub();
}

bool Router::has_route(std::string_view peer) {
  return store::Routes(own_.database()).find(peer).has_value();
}

void Router::connect(const std::vector<std::string_view>& peers, Clock::time_point deadline) {
  try {
    for (const std::string_view peer : peers) {
      std::unique_ptr<Link>& link = links_[own_.site().protocol().find_role(peer)->name];
      if (link && link->is_usable()) {
        continue;
      }
      link.reset();
      const auto route = store::Routes(own_.database()).find(peer);
      if (!route) {
        throw Error(Failure::system, fmt::format("the {} has no route to {}", own_.role(), peer))
            .with_remedy(Remedy::add_route, {std::string(peer)});
      }
      link = std::make_unique<Link>(own_, *route, deadline);
    }
    for (const std::string_view peer : peers) {
      links_.at(peer)->greet();
    }
  } catch (const Error&) {
    links_.clear();  // The greetings that are still due would come too late.
    throw;
  }
}

std::string Router::greet(std::string_view peer) {
  links_.erase(peer);
  connect({peer}, Clock::now() + greeting_time);
  return links_.at(peer)->key();
}

std::vector<std::string_view> Router::peers_of(std::span<const Step> steps) const {
  std::vector<std::string_view> peers;
  if (is_hub()) {
    add_callable_roles(peers, own_.site().protocol(), steps);
  } else if (!std::ranges::all_of(steps,
                                  [&](const Step& step) { return plays(own_.role(), step); })) {
    peers.push_back(hub());
  }
  return peers;
}

std::vector<std::string_view> Router::send_orders(std::size_t first, std::size_t end, Leg& leg,
                                                  Caller& caller) {
  const auto steps = std::span(leg.exchange->steps).subspan(first, end - first);
  const bool is_starter = leg.starter == own_.name();
  Order order{.exchange = leg.exchange - own_.site().protocol().exchanges.data(),
              .first_step = static_cast<std::int64_t>(first),
              .end_step = static_cast<std::int64_t>(end),
              .starter = leg.starter,
              .tag = leg.tag};
  ByteWriter arguments;
  Chunk chunk(arguments);
  for (const Step& step : steps) {
    for (const ArgumentType& argument : step.arguments) {
      if (argument.fields != nullptr) {
        argument.fields(caller.find_argument(argument.type), chunk);
      }
    }
  }
  for (const Envelope& message : leg.messages.of_kind(steps.front().takes)) {
    order.enclosures.add(message);
  }
  order.arguments = arguments.take();

  const Clock::time_point deadline = is_starter ? Clock::now() + patience_ : leg.deadline;
  std::vector<std::string_view> peers = peers_of(steps);
  connect(peers, deadline);
  for (const std::string_view peer : peers) {
    links_.at(peer)->send(order, deadline);
  }
  return peers;
}

// Every reply is read, even after a refusal, so that no party is cut off in the middle of its step.
void Router::take_replies(const std::vector<std::string_view>& peers, Leg& leg) {
  std::exception_ptr refusal;
  for (const std::string_view peer : peers) {
    try {
      for (Envelope& message : links_.at(peer)->receive()) {
        if (message.kind() == Result::kind.name) {
          leg.results.push_back(std::move(message));
        } else {
          leg.messages.post(std::move(message));
        }
      }
    } catch (const Error&) {
      refusal = refusal ? refusal : std::current_exception();
    }
  }
  if (refusal) {
    std::rethrow_exception(refusal);
  }
}

void Router::hand_over(std::size_t first, std::size_t end, Leg& leg, Caller& caller) {
  take_replies(send_orders(first, end, leg, caller), leg);
  if (leg.starter == own_.name()) {
    take_results(std::span(leg.exchange->steps).subspan(first, end - first), leg, caller);
  }
}

// A step that has a result for the starter must have sent it, for this very exchange.
void Router::take_results(std::span<const Step> steps, Leg& leg, Caller& caller) {
  for (const Step& step : steps) {
    if (!Result::travels(step.result)) {
      continue;
    }
    const std::vector<Envelope> results = std::exchange(leg.results, {});
    std::optional<Verified<Result>> result;
    for (const std::string_view role : step.roles) {
      const auto sent = std::ranges::find(results, role, &Envelope::sender);
      result = sent == results.end() ? std::nullopt : std::optional(sent->open<Result>(own_));
      if (!result || (*result)->tag != leg.tag || step.result != (*result)->value.type()) {
        throw Error(Failure::system,
                    fmt::format("the {}'s result did not come, or is for another request", role));
      }
    }
    caller.take_result(result.value()->value);
  }
}

void Router::run_from(std::size_t index, Leg& leg, Caller& caller,
                      const std::function<void()>& finish) {
  const std::vector<Step>& steps = leg.exchange->steps;
  const auto is_own = [&](const Step& step) {
    return step.is_in(own_.setup()) && plays(own_.role(), step);
  };
  while (index < leg.end && !is_own(steps[index])) {
    if (!steps[index].is_in(own_.setup())) {
      ++index;
      continue;
    }
    std::size_t end = index + 1;
    while (!is_hub() && end < leg.end && !plays(own_.role(), steps[end])) {
      ++end;
    }
    hand_over(std::exchange(index, end), end, leg, caller);
  }
  if (index == leg.end) {
    finish();
    return;
  }
  const Step& step = steps[index];
  const std::size_t given = leg.messages.of_kind(step.takes).size();
  if (step.takes != nullptr && (given == 0 || (given > 1 && !step.takes_all))) {
    throw Error(Failure::system, fmt::format("the {} was sent {} messages of the kind {}",
                                             own_.role(), given, step.takes->name));
  }
  // Where the hub shares a step with others, they all work at once.
  std::vector<std::string_view> peers;
  if (is_hub() && !peers_of({&step, 1}).empty()) {
    peers = send_orders(index, index + 1, leg, caller);
  }
  StepCaller own_caller(leg, caller, [&] {
    take_replies(std::exchange(peers, {}), leg);
    leg.tag = std::exchange(own_.probe_tag, std::nullopt).value_or(leg.tag);
    run_from(index + 1, leg, caller, finish);
  });
  try {
    run_steps({&step, 1}, own_.site(), leg.messages, own_caller);
  } catch (...) {
    try {
      take_replies(peers, leg);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure is told
    }
    throw;
  }
}

void Router::run_leg(Leg& leg, Caller& caller, const std::function<void()>& finish) {
  // Before any step, so that nothing is spent on an exchange that a missing party would end.
  connect(peers_of(leg.steps()), leg.deadline);
  // Or a search could fall between one server's part of a change and another's.
  Descriptor turn;
  if (is_hub() && own_.site().protocol().servers.size() > 1) {
    turn = store::lock_in_turn(
        own_.folder(), leg.exchange->decides() ? store::Access::read : store::Access::change);
  }
  run_from(leg.first, leg, caller, [&] {
    turn = Descriptor();
    finish();
  });
}

void Router::run_once(const Exchange& exchange, Caller& caller) {
  Leg leg{&exchange,
          0,
          exchange.steps.size(),
          own_.name(),
          store::fresh_tag(),
          Clock::now() + patience_};
  run_leg(leg, caller, [] {});
}

void Router::run(const Exchange& exchange, Caller& caller, Clock::duration patience) {
  patience_ = patience;
  const auto catch_up_and_run = [&] {
    if (!is_hub()) {
      connect({hub()}, Clock::now() + patience);
      if (own_.is_behind(links_.at(hub())->key())) {
        run_once(*own_.site().protocol().find_exchange(Exchange::catching_up), caller);
      }
    }
    run_once(exchange, caller);
  };
  try {
    catch_up_and_run();
  } catch (const Error& error) {
    // Only a search, since an enrolment may have written tokens, or rest on a search of its own.
    if (!exchange.decides() || !is_worth_repeating(error)) {
      throw;
    }
    catch_up_and_run();
  }
}

}  // namespace fetool::routes
