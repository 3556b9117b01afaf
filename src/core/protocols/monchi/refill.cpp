#include "core/protocols/monchi/refill.hpp"

#include <algorithm>

#include <fcntl.h>
#include <sys/file.h>

#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/protocol/routes/router.hpp"
#include "core/protocols/monchi/dealer.hpp"
#include "core/protocols/monchi/epochs.hpp"
#include "core/protocols/monchi/holder.hpp"
#include "core/protocols/monchi/server.hpp"
#include "core/store/key_stock.hpp"

namespace fetool::monchi {
namespace {

// A refill holds up its connection, so it is small: about 27 MB, unless a few searches need more.
std::int64_t searches_in_refill(std::int64_t templates) {
  return std::clamp<std::int64_t>((std::int64_t{1} << 17) / templates, 4, 256);
}

class Refill final : public Caller {
 public:
  Refill(Party& server, routes::Router& router)
      : server_(server), router_(router), stock_(server.database()) {}

  // Makes sure of a run of keys for this many searches. False if it could not: there is no route
  // to the dealer, or it may not wait for another connection's refill.
  bool provide(std::int64_t searches, std::int64_t templates, bool may_wait) {
    const Descriptor turn(open(server_.folder().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (flock(turn.number(), may_wait ? LOCK_EX : LOCK_EX | LOCK_NB) != 0 && !may_wait) {
      return false;
    }
    run(&Stock::kind, routes::usual_patience);
    if (stock_.runs_left(searches * templates) > 0) {
      return true;
    }
    if (!router_.has_route("dealer")) {
      return false;
    }
    order_.templates = templates;
    order_.least_searches = may_wait ? searches : 1;
    order_.searches = std::max(searches, searches_in_refill(templates));
    constexpr std::int64_t keys_in_a_second = 50'000;  // Far fewer than any dealer makes.
    run(&Pool::kind, routes::usual_patience +
                         std::chrono::seconds(order_.searches * templates / keys_in_a_second));
    return true;
  }

  void take_result(const std::any& result) override {
    if (const auto* order = std::any_cast<RefillOrder>(&result)) {
      order_ = *order;
    }
  }
  // The router sends messages on.
  void write(const Envelope& /*message*/) override {}
  void deliver() override {}
  void* find_argument(std::type_index /*type*/) override { return &order_; }

 private:
  // The server's exchange that begins with a message of this kind.
  void run(const MessageKind* first, routes::Clock::duration patience) {
    const auto is_wanted = [&](const Exchange& exchange) {
      return exchange.may_start(server_role) && exchange.steps.front().makes == first;
    };
    router_.run(*std::ranges::find_if(server_.site().protocol().exchanges, is_wanted), *this,
                patience);
  }

  Party& server_;
  routes::Router& router_;
  store::KeyStock stock_;
  RefillOrder order_;
};

// Both refusals for want of keys say how many searches, of how many templates, to deal for.
bool mend_shortage(Refill& refill, const Error& refused) {
  const std::vector<std::string>& details = refused.remedy_details();
  if ((refused.remedy() != Remedy::refill_pool && refused.remedy() != Remedy::name_epochs) ||
      details.size() < 2) {
    return false;
  }
  const auto number = [&](std::size_t index, std::int64_t less) {
    return std::clamp<std::int64_t>(parse_integer(details[index]).value_or(0), less + 1,
                                    most_comparisons) -
           less;
  };
  return refill.provide(number(0, usual_searches), number(1, 0), true);
}

}  // namespace

void Stock::fields(Wire& wire) {
  wire.detail("next_key", keys.next_key, 0, most_key_number);
  epochs_detail(wire, epochs);
  wire.chunk([&](Chunk& chunk) {
    chunk.each(keys.ranges, [&](store::KeyRange& range) {
      chunk.number(range.first).number(range.end);
      chunk.require(0 <= range.first && range.first <= range.end && range.end <= most_key_number,
                    "a range of keys is impossible");
    });
  });
}

void RefillOrder::fields(Chunk& chunk) {
  std::string text = to_text(epochs);
  chunk.number(searches).number(least_searches).number(templates).number(least_key).text(text);
  const auto named = epochs_from_text(text);
  // No server may leave the dealer without numbers.
  chunk.require(named && least_searches >= 1 && searches >= least_searches && templates >= 1 &&
                    templates <= most_comparisons && least_key <= most_key_number / 64 * 63,
                "the order for a refill is impossible");
  epochs = named.value_or(epochs);
}

std::vector<Exchange> refill_exchanges() {
  const std::vector holders(holder_roles.begin(), holder_roles.end());
  return {{{},
           {step(holders, {}, &Holder::tell_stock), step({server_role}, {}, &Server::take_stock)},
           {server_role}},
          {{},
           {step({"dealer"}, {}, &Dealer::refill), step(holders, {}, &Holder::take_pools),
            step({server_role}, {}, &Server::note_pools)},
           {server_role}}};
}

bool keep_pool_filled(Party& server, routes::Router& router, bool is_urgent,
                      const std::optional<Error>& refused) {
  Refill refill(server, router);
  if (refused) {
    return mend_shortage(refill, *refused);
  }
  const store::KeyStock stock(server.database());
  const std::int64_t templates = store::BlockGallery::live_positions(server.database());
  if (templates == 0 || (!router.has_route("dealer") && !stock.has_lost_track())) {
    return false;
  }
  const std::int64_t wanted = is_urgent ? 1 : searches_in_refill(templates) / 4 + 1;
  try {
    if (stock.runs_left(templates) < wanted) {
      refill.provide(wanted, templates, is_urgent);
    }
  } catch (const Error&) {
    // While any key is left, the search may need no more.
    if (is_urgent && stock.knows_pools() && stock.runs_left(1) == 0) {
      throw;
    }
  }
  return false;
}

}  // namespace fetool::monchi
