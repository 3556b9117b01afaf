// The dealer fills the holders' pools of one-time keys, and the server learns their numbers.
#include "core/base/progress.hpp"
#include "core/base/text.hpp"
#include "core/random/system.hpp"
#include "core/store/block_gallery.hpp"
#include "core/store/dealer.hpp"
#include "core/store/key_stock.hpp"
#include "core/workflows/monchi/keyring.hpp"
#include "core/workflows/monchi/steps.hpp"

namespace fetool::monchi {
namespace {

// A piece has its own seeds, and is what a holder stores, reads and deletes at once.
constexpr std::int64_t keys_per_piece = 16384;
// The chunks before the pieces are the holders' seeds.
constexpr std::size_t first_piece_chunk = 2;

Seed piece_seed(const Seed& deal_seed, std::uint64_t piece) {
  Seed seed;
  random::Stream(deal_seed, 0, piece).fill(seed);
  return seed;
}

std::int64_t pool_detail(const FileReader& file, std::string_view name, std::int64_t most) {
  return at_place(file.name(), [&] { return integer_field(file.header().details, name, 0, most); });
}

store::KeyRange keys_of(const FileReader& pool) {
  const std::int64_t first = pool_detail(pool, "first_key", most_key_number);
  return {first, first + pool_detail(pool, "keys", most_keys_dealt)};
}

std::string searches_text(std::int64_t count) {
  return fmt::format("{} search{}", count, count == 1 ? "" : "es");
}

// A whole folder may lack the server's, which lies on another machine.
FileReader* server_key(Call& call) {
  const auto found = std::ranges::find(
      call.keys, "server", [](const FileReader& key) { return party_of(key.header()); });
  return found == call.keys.end() ? nullptr : &*found;
}

void take_deal(Call& call, const Scheme& scheme, Party& holder, const Message& message) {
  const FileReader& file = message.file();
  const store::PoolDeal deal{text_detail(file, "deal"),
                             pool_detail(file, "serial", most_key_number)};
  const std::int64_t first = keys_of(file).first;
  const std::int64_t end = keys_of(file).end;
  const SecretBytes sealed = message.unseal(holder_number(holder), holder.identity());
  Seed seed;
  ByteReader(sealed, file.name()).fill(seed);

  store::OneTimeKeys pool(holder.database(), holder.setup());
  const bool is_new = pool.take_deal(deal, [&] {
    Progress progress("storing one-time keys", divide_up(end - first, keys_per_piece));
    for (std::int64_t start = first; start < end; start += keys_per_piece, progress.advance()) {
      const store::KeyRange keys{start, std::min(start + keys_per_piece, end)};
      const auto piece = static_cast<std::size_t>((start - first) / keys_per_piece);
      const std::size_t size =
          divide_up(keys.end - keys.first, fss::batch_size) * scheme.gate.correction_bytes();
      pool.add_piece(deal, keys, holder.identity().public_part().seal(piece_seed(seed, piece)),
                     message.chunks().numbers<std::uint8_t>(first_piece_chunk + piece, size));
    }
  });
  call.console.note(
      fmt::format("{}{} has {}", is_new ? "" : "this pool was taken before; ", holder.name(),
                  count_of(store::OneTimeKeys::keys_left(holder.database()), "one-time key")));
}

// Where the holders are at hand, the server goes by what they have.
void stock_server(Call& call, Party& server, const std::vector<Message>& pools,
                  std::deque<Party>& holders) {
  store::Transaction transaction(server.database());
  const store::KeyStock stock(server.database());
  if (holders.empty()) {
    for (const Message& pool : pools) {
      stock.add_pool(keys_of(pool.file()));
    }
  } else {
    stock.set_pools(store::OneTimeKeys::ranges_left(holders[0].database()),
                    store::OneTimeKeys::ranges_left(holders[1].database()));
  }
  transaction.commit();

  const std::int64_t templates = store::BlockGallery::live_positions(server.database());
  call.console.note(fmt::format(
      "the server has {}{}", count_of(stock.runs_left(1), "one-time key"),
      templates == 0
          ? ", and each search will take one for each template"
          : fmt::format(", which is {} of its {}", searches_text(stock.runs_left(templates)),
                        count_of(templates, "template"))));
  for (const Message& pool : pools) {
    const FileReader& file = pool.file();
    const std::int64_t covered = keys_of(file).size() / std::max<std::int64_t>(templates, 1);
    if (file.header().details.contains("searches") &&
        covered < pool_detail(file, "searches", most_keys_dealt)) {
      call.console.warn(fmt::format(
          "{}: was dealt for {} of a smaller gallery, and covers {}; deal with --gallery-size {}",
          file.name(), searches_text(pool_detail(file, "searches", most_keys_dealt)), covered,
          templates));
    }
  }
}

}  // namespace

Json stock_facts(const store::Database& database) {
  const store::KeyStock stock(database);
  Json facts{{"next_key", stock.next_key()}};
  if (stock.knows_pools()) {
    facts["one_time_keys_left"] = stock.runs_left(1);
    if (const std::int64_t templates = store::BlockGallery::live_positions(database)) {
      facts["searches_left"] = stock.runs_left(templates);
    }
  }
  return facts;
}

std::string refill_hint(std::int64_t probes, std::int64_t templates, std::int64_t first) {
  return fmt::format(
      "refill the pool with `fetool keygen -k DEALER --searches {} --gallery-size {} --first-key "
      "{} "
      "-o pool.msg`, then `fetool keygen -k PARTY pool.msg` at both holders and the server",
      std::min(probes + 100, most_keys_dealt / templates), templates, first);
}

void dealer_keygen(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  const std::int64_t searches =
      *call.options.require("searches").integer("searches", 1, most_keys_dealt);
  // Only the whole folder shows the gallery, and the numbers that searches have taken.
  const FileReader* server = server_key(call);
  const auto server_store = server != nullptr ? store_beside(*server) : std::nullopt;
  const std::int64_t enrolled =
      server_store ? store::BlockGallery::live_positions(*server_store) : 0;
  const std::int64_t taken = server_store ? store::KeyStock(*server_store).next_key() : 0;
  const std::int64_t templates =
      call.options.integer("gallery-size", 1, most_keys_dealt)
          .value_or(std::max(static_cast<std::int64_t>(scheme.settings.capacity), enrolled));
  if (searches > most_keys_dealt / templates) {
    throw usage_error("--searches times --gallery-size is at most {}", most_keys_dealt);
  }
  const std::int64_t count = searches * templates;

  Party dealer(call, "dealer");
  store::Transaction transaction(dealer.database());
  const store::Dealer counts(dealer.database());
  const std::int64_t first = call.options.integer("first-key", 0, most_key_number - count)
                                 .value_or(std::max(counts.next_key(), taken));
  MessageWriter out = dealer.start_message(call.output(), "pool",
                                           {{"deal", fresh_name()},
                                            {"serial", counts.add_deal(first + count)},
                                            {"first_key", first},
                                            {"keys", count},
                                            {"searches", searches}});
  const std::array seeds{random::fresh_seed(), random::fresh_seed()};
  for (const unsigned holder : {0, 1}) {
    out.sealed_chunk(dealer.peer(std::string(holder_roles[holder])), seeds[holder]);
  }
  Bytes corrections;
  Progress progress("dealing", divide_up(count, keys_per_piece));
  for (std::int64_t piece = 0; piece * keys_per_piece < count; ++piece, progress.advance()) {
    deal_keys(scheme, {piece_seed(seeds[0], piece), piece_seed(seeds[1], piece)},
              std::min(keys_per_piece, count - piece * keys_per_piece), corrections);
    out.chunk(corrections);
  }
  out.finish();
  // In this order a failure leaves no gap in the numbers. Dealing a number twice is safe: the keys
  // are fresh, and a holder uses each number once.
  call.commit_output();
  transaction.commit();
  call.console.note(fmt::format("dealt keys for {} of a gallery of {}{}", searches_text(searches),
                                count_of(templates, "template"),
                                server_store || call.options.has("gallery-size")
                                    ? ""
                                    : ", the capacity; a larger one gets fewer searches, unless "
                                      "--gallery-size gives its size"));
}

void take_pool(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  std::deque<Party> holders;
  if (call.step.party == everyone) {
    holders.emplace_back(call, holder_roles[0]);
    holders.emplace_back(call, holder_roles[1]);
  } else if (call.step.party != "server") {
    holders.emplace_back(call);
  }
  std::optional<Party> server;
  if (server_key(call) != nullptr) {
    server.emplace(call, "server");
  }
  std::vector<Message> messages;
  messages.reserve(call.inputs.size());
  for (Input& input : call.inputs) {
    messages.push_back((server ? *server : holders.front()).receive(input, "pool", "dealer"));
  }
  for (Party& holder : holders) {
    for (const Message& message : messages) {
      take_deal(call, scheme, holder, message);
    }
  }
  if (server) {
    stock_server(call, *server, messages, holders);
  }
}

}  // namespace fetool::monchi
