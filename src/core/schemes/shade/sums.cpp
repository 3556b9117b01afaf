#include "core/schemes/shade/sums.hpp"

#include <algorithm>

#include "core/base/declassify.hpp"
#include "core/base/parallel.hpp"
#include "core/schemes/shade/field.hpp"

namespace fetool::shade {
namespace {

// Where each batch starts in an offer, and then where the last row does.
std::vector<std::size_t> offer_offsets(const Table& table) {
  std::vector<std::size_t> offsets{0};
  for (const ot::Batch& batch : table.plan.batches) {
    offsets.push_back(offsets.back() + (batch.options - 1) * batch.count * table.format.words());
  }
  return offsets;
}

void rows_of(const Table& table, const Share& share, const ot::Batch& batch, std::uint32_t option,
             WordSpan rows) {
  std::ranges::fill(rows, 0);
  table.write_rows(share, batch, option, rows);
}

Words constant_of(const Table& table, const Share& share) {
  Words row(table.format.words(), 0);
  table.write_constant(share, row);
  return row;
}

// One row for all the batches. add_batch(index, sum) adds that batch's part.
template <class AddBatch>
Words sum_over_batches(const Table& table, AddBatch add_batch) {
  const std::size_t words = table.format.words();
  PerWorker<Words> parts([&] { return Words(words, 0); });
  parallel_for(table.plan.batches.size(),
               [&](std::size_t index, std::size_t worker) { add_batch(index, parts[worker]); });
  Words sum(words, 0);
  parts.for_each([&](const Words& part) { table.format.add(sum, part); });
  return sum;
}

}  // namespace

std::size_t offer_words(const Table& table) {
  return offer_offsets(table).back() + table.format.words();
}

// Option 0 needs no row, since r_i is chosen to make its pad r_i plus its row.
Offer make_offer(const Table& table, const Share& server, const ot::Transfers& sent,
                 std::uint16_t sample, const Seed& mask_seed) {
  const RowFormat& format = table.format;
  const std::vector<std::size_t> offsets = offer_offsets(table);
  Offer offer(offsets.back() + format.words());
  const Words blinds = sum_over_batches(table, [&](std::size_t index, WordSpan sum) {
    const ot::Batch& batch = table.plan.batches[index];
    ot::Pads pads(sent, batch, sample, format.words());
    const WordView first_pads = pads.of_option(0);
    Words r(first_pads.begin(), first_pads.end());
    Words rows(r.size());
    rows_of(table, server, batch, 0, rows);
    format.subtract(r, rows);
    format.add_all(sum, r);
    for (std::uint32_t option = 1; option < batch.options; ++option) {
      rows_of(table, server, batch, option, rows);
      format.add(rows, r);
      format.subtract(rows, pads.of_option(option));
      std::ranges::copy(rows, &offer[offsets[index] + (option - 1) * rows.size()]);
    }
  });
  Words last = draw_words(mask_seed, 0, sample, format.words());
  format.subtract(last, blinds);
  std::ranges::copy(last, &offer[offsets.back()]);
  return offer;
}

Words add_up(const Table& table, const Share& token, const ot::Transfers& received,
             std::uint16_t sample, const Choices& choices, const Offer& offer) {
  const RowFormat& format = table.format;
  const std::vector<std::size_t> offsets = offer_offsets(table);
  Words total = sum_over_batches(table, [&](std::size_t index, WordSpan sum) {
    const ot::Batch& batch = table.plan.batches[index];
    const auto chosen = std::span(choices).subspan(batch.first, batch.count);
    format.add_all(sum, ot::Pads(received, batch, sample, format.words()).of_choices(chosen));
    Words rows(batch.count * format.words());
    for (std::uint32_t option = 0; option < batch.options; ++option) {
      rows_of(table, token, batch, option, rows);
      if (option > 0) {
        format.add(rows, {&offer[offsets[index] + (option - 1) * rows.size()], rows.size()});
      }
      format.add_chosen(sum, rows, chosen, option);
    }
  });
  format.add(total, WordView(offer).last(format.words()));
  format.add(total, constant_of(table, token));
  return total;
}

std::optional<Counters> open_sum(const Table& table, const Share& server, std::uint16_t sample,
                                 const Seed& mask_seed, Words masked) {
  const RowFormat& format = table.format;
  format.subtract(masked, draw_words(mask_seed, 0, sample, format.words()));
  format.add(masked, constant_of(table, server));
  Counters counters = format.lift(masked);
  std::uint64_t tag = 0;
  // A wide lane has room for a counter plus the prime, which has the same tag.
  std::uint64_t out_of_range = 0;
  const auto largest = static_cast<std::uint64_t>(format.largest());
  for (std::size_t k = 0; k < counters.size(); ++k) {
    const auto counter = static_cast<std::uint64_t>(counters[k]);
    out_of_range |= ((largest - counter) | (largest + counter)) >> 63;
    tag = field::add(tag, field::multiply(server.alpha[k], field::of_signed(counters[k])));
  }
  if (declassified(((tag ^ masked.back()) | out_of_range) != 0)) {
    return std::nullopt;
  }
  return counters;
}

}  // namespace fetool::shade
