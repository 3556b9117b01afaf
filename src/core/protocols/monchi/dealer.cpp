#include "core/protocols/monchi/dealer.hpp"

#include "core/base/progress.hpp"
#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/protocol/identification/server.hpp"
#include "core/protocol/site.hpp"
#include "core/protocols/monchi/settings.hpp"
#include "core/random/system.hpp"
#include "core/store/dealer.hpp"
#include "core/store/key_stock.hpp"

namespace fetool::monchi {
namespace {

Pieces<ByteView> deal_pieces(const Scheme& scheme, std::array<Seed, 2> seeds, std::int64_t count) {
  Bytes corrections;
  Progress progress("dealing", divide_up(count, Pool::keys_per_piece));
  for (std::int64_t piece = 0; piece * Pool::keys_per_piece < count; ++piece, progress.advance()) {
    const std::array own{Pool::piece_seed(seeds[0], piece), Pool::piece_seed(seeds[1], piece)};
    deal_keys(scheme, own, std::min(Pool::keys_per_piece, count - piece * Pool::keys_per_piece),
              corrections);
    ByteView view = corrections;
    co_yield view;
  }
}

}  // namespace

Pool Dealer::deal(const DealOrder& order) {
  const Scheme& scheme = scheme_of(*this);
  // Only the server knows the gallery, and the numbers that searches have taken.
  auto* server = site().beside<Party>(server_role);
  const std::int64_t enrolled =
      server != nullptr ? store::BlockGallery::live_positions(server->database()) : 0;
  const std::int64_t taken = server != nullptr ? store::KeyStock(server->database()).next_key() : 0;
  const std::int64_t templates = order.templates.value_or(
      std::max(static_cast<std::int64_t>(scheme.settings.capacity), enrolled));
  if (order.searches > most_keys_dealt / templates) {
    throw usage_error("the searches times the gallery's size must be at most {}", most_keys_dealt);
  }
  const std::int64_t count = order.searches * templates;

  // Committed last, so that a failure leaves no gap in the numbers. Dealing a number twice is safe:
  // the keys are fresh, and a holder uses each number once.
  const auto transaction = std::make_shared<store::Transaction>(database());
  site().run().when_delivered([transaction] { transaction->commit(); });
  const store::Dealer counts(database());
  counts.note_epochs(order.epochs);
  for (const std::string_view role : holder_roles) {
    if (auto* holder = site().beside<Party>(role)) {
      counts.note_epochs(store::epochs_in(holder->database()));
    }
  }
  const std::int64_t first =
      order.first_key.value_or(std::max({counts.next_key(), taken, order.least_key}));
  if (first > most_key_number - count) {
    throw usage_error("keys are numbered below {}", most_key_number);
  }
  site().run().report(Dealt{order.searches, templates, server == nullptr && !order.templates});

  const std::array seeds{random::fresh_seed(), random::fresh_seed()};
  return {{identification::fresh_name(), counts.add_deal(first + count)},
          first,
          count,
          order.searches,
          seeds,
          [&scheme, seeds, count] { return deal_pieces(scheme, seeds, count); },
          store::epochs_in(database())};
}

std::int64_t Dealer::budget() {
  // A search every four seconds, of a gallery as large as was expected.
  constexpr std::int64_t searches = 20'000;
  constexpr std::int64_t least_templates = 1000;
  const auto capacity = static_cast<std::int64_t>(site().params(settings_from_json).capacity);
  return store::Dealer(database())
      .budget()
      .value_or(searches * std::max(capacity, least_templates));
}

Pool Dealer::refill(const RefillOrder& order) {
  // Spent first, or a server that hung up at the right moment would have its keys for nothing.
  store::Transaction transaction(database());
  const store::Dealer counts(database());
  const std::int64_t left =
      std::clamp<std::int64_t>(budget() - counts.refilled_in_a_day(), 0, most_keys_dealt);
  const std::int64_t searches = std::min(order.searches, left / order.templates);
  if (searches < order.least_searches) {
    throw refusal("the one-time keys are used up, and the dealer's daily budget of {} has {} left",
                  count_of(budget(), "key"), left)
        .with_remedy(Remedy::raise_budget);
  }
  counts.add_refill(searches * order.templates);
  transaction.commit();
  return deal({searches, order.templates, std::nullopt, order.epochs, order.least_key});
}

NewKeys Dealer::make_keys() {
  const Scheme& scheme = scheme_of(*this);
  auto* server = site().beside<identification::Server>(server_role);
  const std::int64_t known =
      server != nullptr
          ? identification::generation_of(server->gallery(store::Access::change).key_name())
          : 0;
  const bgv::Keys keys = bgv::generate_keys(scheme.context, random::fresh_seed());
  store::Transaction transaction(database());
  const std::string name =
      identification::fresh_key_name(store::Dealer(database()).add_generation(known));
  transaction.commit();
  return {identification::Announcement::of(*this, to_stored(scheme, name, keys.public_key)),
          {to_stored(scheme, name, keys.shares[0]).bytes,
           to_stored(scheme, name, keys.shares[1]).bytes}};
}

}  // namespace fetool::monchi
