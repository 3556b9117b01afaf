// A server's part in a search, up to its message to A and B.

#include "core/base/parallel.hpp"
#include "core/base/progress.hpp"
#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/protocol/permissions.hpp"
#include "core/protocol/site.hpp"
#include "core/protocols/trio/server.hpp"
#include "core/random/system.hpp"
#include "core/store/log.hpp"

namespace fetool::trio {
namespace {

// It must change with anything that changes what a stream is used for.
constexpr std::string_view search_version = "fetool trio search 1";

Pieces<Evaluation::Piece> evaluate_slices(std::shared_ptr<const Evaluator> evaluator, Keys keys,
                                          ReadWithIds read) {
  const std::size_t slices = evaluator->slicing().slices();
  std::vector<Evaluation::Piece> group(slices_at_once());
  Progress progress("searching", slices);
  for (std::size_t first = 0; first < slices; first += group.size()) {
    const std::size_t count = std::min(group.size(), slices - first);
    parallel_for(count, [&](std::size_t index, std::size_t /*worker*/) {
      Evaluation::Piece& piece = group[index];
      std::string ids;
      evaluator->evaluate(
          first + index,
          [&](std::size_t row, std::size_t rows, const TakeRows& take) {
            read(row, rows, take, keys.server == server_a ? &ids : nullptr);
          },
          piece.slice);
      piece.ids.resize(ids.size());
      std::ranges::copy(bytes_of(ids), piece.ids.begin());
      toggle(piece.ids, keys.holders_stream(Use::ids_seal, first + index));
    });
    for (std::size_t index = 0; index < count; ++index) {
      co_yield group[index];
    }
    progress.advance(count);
  }
}

// A claim always takes as many rows as a person may have, so that neither its time nor its size
// shows whether the id is enrolled. The spare rows are other people's, and count for nothing.
ReadWithIds claimed_rows(const store::ShareBlocks& blocks, const std::string& id,
                         std::size_t row_words) {
  const auto words = std::make_shared<Words>(store::most_samples * row_words, 0);
  std::vector<std::size_t> places = blocks.rows_of(id);
  places.resize(std::min(places.size(), store::most_samples));
  for (std::size_t i = 0; i < store::most_samples && blocks.rows() > 0; ++i) {
    blocks.read(
        i < places.size() ? places[i] : i % blocks.rows(), 1,
        [&](auto row) { std::ranges::copy(row, &(*words)[i * row_words]); }, nullptr);
  }
  return [words, id, row_words, own = places.size()](std::size_t first, std::size_t count,
                                                     const TakeRows& take, std::string* ids) {
    take(std::span(*words).subspan(first * row_words, count * row_words));
    for (std::size_t row = first; ids != nullptr && row < first + count; ++row) {
      ids->append(row < own ? id : std::string(id.size(), '\0')).push_back('\n');
    }
  };
}

// A gate names its own messages, so only the sid can tell a new search from one that is repeated.
// The count is on the disk before any word leaves, and stays even if the probe is ill formed.
void count_search(Party& server, const Search& search, const std::string& claim,
                  Lifetime lifetime) {
  search.stamp.require_young(lifetime.seconds);
  const store::Database& database = server.database();
  store::Transaction transaction(database);
  const store::Log log(database);
  store::Tag tag{};
  std::copy_n(search.sid.begin(), tag.size(), tag.begin());
  if (store::Freshness(database, log.time()).is_first(search.device, tag, lifetime.seconds)) {
    const auto probes = static_cast<std::int64_t>(search.slicing.probes);
    ProbeCount{search.device, probes, claim}.spend(server, log.time());
    log.add({"probe", search.device, claim.empty() ? "search" : "claim", probes, claim});
  }
  transaction.commit();
}

}  // namespace

std::size_t slices_at_once() {
  return std::min<std::size_t>(4 * thread_count(), 64);
}

Evaluation evaluate_rows(const Encoding& encoding, const Search& search, std::vector<Test> tests,
                         const Keys& keys, std::span<const std::uint32_t> probe_bits,
                         ReadWithIds read) {
  keep_freed_memory();
  const auto evaluator = std::make_shared<const Evaluator>(encoding, std::move(tests), keys,
                                                           probe_bits, search.slicing.rows);
  return {.search = search,
          .server = keys.server,
          .checks = evaluator->checks(),
          .pieces = [evaluator, keys, read = std::move(read)] {
            return evaluate_slices(evaluator, keys, read);
          }};
}

// With the gallery locked, so that the sid is that of the very rows that are read.
Search Server::begin_search(const Verified<Probe>& probe, const std::string& claim,
                            std::span<const Test> tests, const store::ShareBlocks& blocks,
                            std::int64_t shards, Lifetime lifetime) {
  const std::string& device = probe.sender().name;
  require_key(probe->address.key, probe.name(), device);
  keys_of(probe->address.key);
  const store::ShareGallery::State now = state();
  const bool is_claim = !claim.empty();
  Search search{
      .device = device,
      .key = now.key,
      .request = probe.digest(),
      .roster = now.roster,
      .rule = rule_digest(tests),
      .stamp = probe->stamp(),
      .is_claim = static_cast<std::uint8_t>(is_claim),
      .people = is_claim ? 1 : static_cast<std::uint64_t>(now.people),
      .id_words = divide_up(is_claim ? claim.size() : blocks.longest_id(), sizeof(std::uint64_t)),
      .slicing = slicing_of(encoding(), tests, probe->count,
                            is_claim ? store::most_samples : blocks.rows()),
      .shards = shards};
  search.sid = digest_of(
      {label(search_version), bytes_of(setup().id), search.bytes(), probe->name, bytes_of(claim)});

  // The wait for the lock, and the search, can be long, and the device be revoked meanwhile.
  const auto still_allowed = [this, sender = probe.sender(), name = probe.name()] {
    at_place(name, [&] {
      peer(sender.name);
      if (sender.role == "enroller") {
        require_may_enrol(*this, sender.name);
      }
    });
  };
  still_allowed();
  if (!site().together()) {
    at_place(probe.name(), [&] { count_search(*this, search, claim, lifetime); });
    site().run().when_made(still_allowed);
  }
  return search;
}

Evaluation Server::evaluate(const Verified<Probe>& probe, const Claim& claim, Lifetime lifetime) {
  if (!probe->id.empty() && !claim.id.empty() && probe->id != claim.id) {
    throw bad_input("{}: claims to be {}, not {}", probe.name(), in_quotes(probe->id),
                    in_quotes(claim.id));
  }
  const std::string& id = probe->id.empty() ? claim.id : probe->id;
  if (!id.empty() && probe.sender().role != "gate") {
    throw refusal("{}: claims an id, which only a gate may", probe.name());
  }
  const store::ShareBlocks blocks = gallery(store::Access::read).blocks();
  const std::vector<Test> tests = tests_of(params());
  const Search search = begin_search(probe, id, tests, blocks, 0, lifetime);
  const ReadWithIds read = id.empty() ? [blocks](const auto&... range) { blocks.read(range...); }
                                      : claimed_rows(blocks, id, encoding().row_words());
  return evaluate_rows(encoding(), search, tests, search.keys_from(keys_of(search.key).keys),
                       probe->bits.share_of(index_, probe->count * encoding().probe_words()), read);
}

Job Server::scatter(const Verified<Probe>& probe, Lifetime lifetime) {
  if (!probe->id.empty()) {
    throw bad_input("{}: claims an id, and so needs no shards", probe.name())
        .with_remedy(Remedy::evaluate_at_server);
  }
  const store::ShareBlocks blocks = gallery(store::Access::read).blocks();
  Plan plan{.tests = tests_of(params()), .shards = current_shards()};
  plan.search = begin_search(probe, {}, plan.tests, blocks, std::ssize(plan.shards), lifetime);
  Job job{.probe_key = random::fresh_seed()};
  const Keys lasting = keys_of(plan.search.key).keys;
  for (const identification::ShardEntry& shard : plan.shards) {
    job.keys.push_back(plan.search.part(job.keys.size(), shard.templates).keys_from(lasting));
    job.readers.push_back(shard.identity);
  }
  job.sealed_probes =
      ByteWriter()
          .raw(bytes_of(probe->bits.share_of(index_, probe->count * encoding().probe_words())))
          .take();
  toggle(job.sealed_probes, {job.probe_key, 0, 0});
  job.plan = Envelope(*this, std::move(plan));
  return job;
}

}  // namespace fetool::trio
