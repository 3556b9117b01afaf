// A's and B's part in a search, from the three servers' messages to the answers.

#include "core/base/parallel.hpp"
#include "core/protocols/trio/server.hpp"

namespace fetool::trio {
namespace {

// Puts the messages in the servers' order. Bad input unless they are of one search.
template <class Body>
All<Body> of_one_search(const All<Body>& given, const std::vector<std::size_t>& servers) {
  All<Body> all =
      one_from_each(given, servers, [](const auto& message) { return message->server; });
  const auto require_same = [&](const auto& part_of, std::string_view otherwise) {
    for (const Verified<Body>& other : all) {
      if (part_of(other->search) != part_of(all.front()->search)) {
        throw bad_input("the messages of {} and {} are {}", server_roles[all.front()->server],
                        server_roles[other->server], otherwise);
      }
    }
  };
  require_same(std::mem_fn(&Search::request), "for different probes");
  std::vector<Standing> standings;
  for (const Verified<Body>& message : all) {
    const Search& search = message->search;
    standings.push_back(
        {std::string(server_roles[message->server]), search.key, search.roster, search.rule});
  }
  require_in_step(standings);
  require_same(std::mem_fn(&Search::shards), "from galleries that are split differently");
  require_same(std::mem_fn(&Search::shard), "from different shards");
  require_same(std::mem_fn(&Search::bytes), "for different searches");
  return all;
}

void require_fit(const Verified<Evaluation>& message, std::size_t index, const Slice* slice) {
  const Slicing& slicing = message->search.slicing;
  const bool is_dealer = message->server == server_c;
  if (slice == nullptr ||
      slice->words.size() != slicing.gate_bits.size() * slicing.comparisons_in(index) ||
      slice->corrections.size() != (is_dealer ? slicing.correction_bytes_in(index) : 0) ||
      slice->triples.size() !=
          (is_dealer && slicing.has_two_tests() ? slicing.bit_bytes_in(index) : 0)) {
    message.damaged("its slices do not fit its search");
  }
}

// Gives every slice to all who have signed up. A second call finds nobody, and does nothing.
void feed_readers(const All<Evaluation>& three) {
  const std::vector<Evaluation::Reader> readers = std::exchange(three[server_a]->readers, {});
  if (readers.empty()) {
    return;
  }
  const std::size_t slices = three[server_a]->search.slicing.slices();
  std::array sources{three[server_a]->pieces(), three[server_b]->pieces(),
                     three[server_c]->pieces()};
  std::vector<std::array<Evaluation::Piece, server_count>> group(slices_at_once());
  for (std::size_t first = 0; first < slices; first += group.size()) {
    const std::size_t count = std::min(group.size(), slices - first);
    for (std::size_t server = 0; server < server_count; ++server) {
      for (std::size_t index = 0; index < count; ++index) {
        Evaluation::Piece* piece = sources[server].next();
        require_fit(three[server], first + index, piece != nullptr ? &piece->slice : nullptr);
        std::swap(*piece, group[index][server]);
      }
    }
    parallel_for(count * readers.size(), [&](std::size_t task, std::size_t worker) {
      const auto& all = group[task / readers.size()];
      at_place(three[server_a].name(), [&] {
        readers[task % readers.size()](first + task / readers.size(),
                                       {&all[0].slice, &all[1].slice, &all[2].slice},
                                       all[server_a].ids, worker);
      });
    });
  }
}

Bytes unsealed_ids(ByteView sealed, const Keys& keys, std::size_t slice) {
  Bytes ids(sealed.size());
  std::ranges::copy(sealed, ids.begin());
  toggle(ids, keys.holders_stream(Use::ids_seal, slice));
  return ids;
}

}  // namespace

Comparer Server::checked_comparer(const All<Evaluation>& three) {
  const Search& search = three[server_a]->search;
  peer(search.device);
  Comparer comparer(search.slicing, search.keys_from(keys_of(search.key).keys));
  if (!comparer.is_well_formed(
          {&three[server_a]->checks, &three[server_b]->checks, &three[server_c]->checks})) {
    throw refusal("a probe from {} is ill formed, and is not answered", search.device);
  }
  return comparer;
}

Answer Server::blank_answer(const Search& search) {
  peer(search.device);
  Digest mark{};
  keys_of(search.key).keys.for_search(search.sid).holders_stream(Use::label, 0).fill(mark);
  return {search.device,
          static_cast<std::int64_t>(search.slicing.probes),
          search.shards,
          search.shard,
          {mark, search.stamp, search.is_claim, std::min(search.people, Answer::most_people_told),
           search.id_words}};
}

Answer Server::answer(const All<Evaluation>& evaluations) {
  const All<Evaluation> three = of_one_search(evaluations, {server_a, server_b, server_c});
  const Search& search = three[server_a]->search;
  const Comparer comparer = checked_comparer(three);
  const auto tally = std::make_shared<Tally>(search.slicing, comparer.keys(), search.id_words);
  three[server_a]->readers.emplace_back(
      [comparer, tally](std::size_t slice, const auto& parts, ByteView ids, std::size_t worker) {
        tally->add(slice, comparer.compare(slice, parts),
                   text_of(unsealed_ids(ids, comparer.keys(), slice)), worker);
      });
  Answer made = blank_answer(search);
  made.tables = [three, tally] {
    feed_readers(three);
    return tally->finish();
  };
  return made;
}

Opening Server::open(const All<Evaluation>& evaluations) {
  const All<Evaluation> three = of_one_search(evaluations, {server_a, server_b, server_c});
  const Search& search = three[server_a]->search;
  const Comparer comparer = checked_comparer(three);
  const auto pieces = std::make_shared<std::vector<Opening::Piece>>(search.slicing.slices());
  three[server_a]->readers.emplace_back(
      [comparer, pieces](std::size_t slice, const auto& parts, ByteView ids, std::size_t) {
        const ByteView passed_on =
            comparer.keys().server == server_a ? ids : ByteView(parts[server_c]->triples);
        (*pieces)[slice] = {comparer.conceal(slice, comparer.compare(slice, parts)),
                            {passed_on.begin(), passed_on.end()}};
      });
  return {search, index_, [three, pieces] {
            feed_readers(three);
            return std::shared_ptr(pieces);
          }};
}

Answer Server::conjoin(const All<Opening>& openings) {
  const All<Opening> pair = of_one_search(openings, {server_a, server_b});
  const Search& search = pair[server_a]->search;
  Answer made = blank_answer(search);
  const Comparer comparer(search.slicing, search.keys_from(keys_of(search.key).keys));
  Tally tally(search.slicing, comparer.keys(), search.id_words);
  const auto from_a = pair[server_a]->pieces();
  const auto from_b = pair[server_b]->pieces();
  at_place(pair[server_a].name(), [&] {
    parallel_for(from_a->size(), [&](std::size_t slice, std::size_t worker) {
      const Opening::Piece& a = (*from_a)[slice];
      const Opening::Piece& b = (*from_b)[slice];
      tally.add(slice, comparer.conjoin(slice, a.bits, b.bits, b.passed_on),
                text_of(unsealed_ids(a.passed_on, comparer.keys(), slice)), worker);
    });
  });
  made.tables = [tables = tally.finish()] { return tables; };
  return made;
}

}  // namespace fetool::trio
