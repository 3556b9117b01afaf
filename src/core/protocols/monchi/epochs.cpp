#include "core/protocols/monchi/epochs.hpp"

#include <algorithm>
#include <ranges>

#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/protocols/monchi/key_source.hpp"
#include "core/protocols/monchi/settings.hpp"
#include "core/random/system.hpp"
#include "core/store/block_gallery.hpp"
#include "core/store/dealer.hpp"
#include "core/store/key_stock.hpp"

namespace fetool::monchi {
namespace {

using EpochBytes = std::array<std::uint8_t, 12>;

void draw_epoch(const StoreAtRestore& holder) {
  EpochBytes bytes{};
  random::system_bytes(bytes);
  store::Transaction transaction(*holder.database);
  store::note_epoch(*holder.database, holder.role, to_hex(bytes));
  transaction.commit();
}

void tell_dealer(const StoreAtRestore& dealer, const store::Epochs& epochs) {
  store::Transaction transaction(*dealer.database);
  const store::Dealer counts(*dealer.database);
  counts.note_epochs(epochs);
  if (dealer.is_restored) {
    counts.skip_to_unused();
  }
  transaction.commit();
}

void tell_server(const StoreAtRestore& server, std::span<const StoreAtRestore* const> holders) {
  store::Transaction transaction(*server.database);
  const store::KeyStock stock(*server.database);
  if (server.is_restored) {
    stock.lose_track();
  }
  if (std::ranges::any_of(holders, &StoreAtRestore::is_restored)) {
    stock.set_pools({}, {});
  } else if (server.is_restored && holders.size() == 2) {
    stock.catch_up(store::OneTimeKeys::stock(*holders[0]->database),
                   store::OneTimeKeys::stock(*holders[1]->database));
  }
  transaction.commit();
}

}  // namespace

std::string to_text(const store::Epochs& epochs) {
  std::vector<std::string> words;
  for (const auto& [holder, epoch] : epochs) {
    words.push_back(fmt::format("{}:{}", holder, epoch));
  }
  return join(words, ",");
}

std::optional<store::Epochs> epochs_from_text(std::string_view text) {
  store::Epochs epochs;
  for (const auto letters : std::views::split(text, ',')) {
    const std::string_view word(letters.begin(), letters.end());
    const std::size_t colon = std::min(word.find(':'), word.size());
    const std::string holder(word.substr(0, colon));
    EpochBytes bytes{};
    if (std::ranges::count(holder_roles, holder) == 0 || colon == word.size() ||
        !from_hex(word.substr(colon + 1), bytes) || !epochs.emplace(holder, to_hex(bytes)).second) {
      return std::nullopt;
    }
  }
  return epochs;
}

Error needs_new_pool(const std::string& text, const store::Epochs& epochs, std::int64_t searches,
                     std::int64_t templates) {
  return Error(Failure::refused, text)
      .with_remedy(Remedy::name_epochs,
                   {std::to_string(std::min(searches, most_keys_dealt / templates)),
                    std::to_string(templates), to_text(epochs)});
}

std::optional<Error> after_restore(const Setup& setup, std::span<const StoreAtRestore> stores) {
  std::vector<const StoreAtRestore*> holders;
  store::Epochs epochs;
  for (const StoreAtRestore& party : stores) {
    if (std::ranges::count(holder_roles, party.role) > 0) {
      if (party.is_restored) {
        draw_epoch(party);
      }
      holders.push_back(&party);
      epochs.merge(store::epochs_in(*party.database));
    }
  }
  if (const auto dealer = std::ranges::find(stores, "dealer", &StoreAtRestore::role);
      dealer != stores.end()) {
    tell_dealer(*dealer, epochs);
  }
  auto templates = static_cast<std::int64_t>(settings_from_json(setup.params).capacity);
  const auto server = std::ranges::find(stores, server_role, &StoreAtRestore::role);
  if (server != stores.end()) {
    tell_server(*server, holders);
    templates = std::max(templates, store::BlockGallery::live_positions(*server->database));
  }

  const std::string text =
      "no backup has one-time keys, so unless the server has a route to the dealer, the parties "
      "need a new pool to search apart";
  if (std::ranges::any_of(holders, &StoreAtRestore::is_restored)) {
    return needs_new_pool(text, epochs, usual_searches, templates);
  }
  if (server != stores.end() && server->is_restored) {
    if (const store::KeyStock stock(*server->database); stock.runs_left(1) == 0) {
      return out_of_keys({.templates = templates}, stock.end_key(), text);
    }
  }
  return std::nullopt;
}

}  // namespace fetool::monchi
