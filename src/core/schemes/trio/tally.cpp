#include "core/schemes/trio/tally.hpp"

#include <algorithm>

#include "core/base/declassify.hpp"
#include "core/base/error.hpp"
#include "core/base/parallel.hpp"

namespace fetool::trio {
namespace {

Cells draw_cells(random::Stream stream, std::size_t count) {
  Cells cells(count);
  stream.fill({reinterpret_cast<std::uint8_t*>(cells.data()), count * sizeof(std::uint64_t)});
  return cells;
}

std::vector<std::string_view> lines_of(std::string_view ids, std::size_t count,
                                       std::size_t longest) {
  std::vector<std::string_view> lines(count);
  for (std::string_view& line : lines) {
    const std::size_t end = ids.find('\n');
    if (end == 0 || end > longest) {
      throw bad_input("damaged: its ids do not fit its rows");
    }
    line = ids.substr(0, end);
    ids.remove_prefix(end + 1);
  }
  return lines;
}

}  // namespace

Tally::Tally(Slicing slicing, Keys keys, std::size_t id_words)
    : slicing_(std::move(slicing)),
      keys_(std::move(keys)),
      id_words_(id_words),
      salt_(declassified(draw_cells(keys_.holders_stream(Use::table_salt, 0), 1).front())),
      copies_(divide_up(thread_count(), slicing_.probes)) {
  for (std::size_t i = 0; i < copies_ * slicing_.probes; ++i) {
    tables_.emplace_back(id_words, salt_);
  }
}

// Each comparison has a uniform weight of its own. So however many of a person's rows and rotations
// match, the gate sees one uniform number.
void Tally::add(std::size_t slice, const Bits& results, std::string_view ids, std::size_t worker) {
  const auto lines = lines_of(ids, slicing_.rows_in(slice), id_words_ * sizeof(std::uint64_t));
  const Cells weights =
      draw_cells(keys_.holders_stream(Use::row_weights, slice), slicing_.comparisons_in(slice));
  const std::size_t probes = slicing_.probes;
  for (std::size_t turn = 0; turn < probes; ++turn) {
    const std::size_t probe = (turn + worker / copies_) % probes;
    Table& table = tables_[worker % copies_ * probes + probe];
    const std::scoped_lock held(table.lock);
    for (std::size_t row = 0; row < lines.size(); ++row) {
      const std::size_t first = (row * probes + probe) * slicing_.rotations;
      std::uint64_t weight = 0;
      for (std::size_t i = first; i < first + slicing_.rotations; ++i) {
        weight ^= weights[i] & (0 - static_cast<std::uint64_t>(results[i / 8] >> i % 8 & 1));
      }
      table.hits.add(lines[row], lines[row].front() == '\0' ? 0 : weight);
    }
  }
}

// Without the pad, one table would give away a small gallery's ids.
Tables Tally::finish() const {
  const std::size_t size = HitTable::words_for(id_words_);
  Tables all{salt_, draw_cells(keys_.holders_stream(Use::table_pad, 0), slicing_.probes * size)};
  for (std::size_t i = 0; i < tables_.size(); ++i) {
    const auto cells = std::span(all.cells).subspan(i % slicing_.probes * size, size);
    std::ranges::transform(cells, tables_[i].hits.cells(), cells.begin(), std::bit_xor());
  }
  return all;
}

Hits find_hits(const Tables& from_a, const Tables& from_b, std::size_t id_words) {
  const std::size_t size = HitTable::words_for(id_words);
  Hits hits(from_a.cells.size() / size);
  for (std::size_t probe = 0; probe < hits.size(); ++probe) {
    HitTable table(id_words, from_a.salt);
    table.add_cells(std::span(from_a.cells).subspan(probe * size, size));
    table.add_cells(std::span(from_b.cells).subspan(probe * size, size));
    hits[probe] = table.peel();
  }
  return hits;
}

}  // namespace fetool::trio
