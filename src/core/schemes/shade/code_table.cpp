#include "core/schemes/shade/code_table.hpp"

#include <cstring>

#include "core/base/parallel.hpp"
#include "core/schemes/shade/field.hpp"

namespace fetool::shade {

CodeTable::CodeTable(iris::Shape shape, std::size_t shifts)
    : shape_(shape), rotations_(2 * shifts + 1), track_(shape.columns + 2 * shifts) {
  format = RowFormat(2 * rotations_, static_cast<std::int64_t>(shape.bits()));
  plan.add(shape.bits(), 3);
  cell_words = divide_up(shape.rows * shape.cell_bits * 2 * track_ * format.lane_bytes(), 8);
  tag_count = 2 * shape.bits();
  alpha_count = format.counters();
}

std::size_t CodeTable::window_of(std::size_t position) const {
  const std::size_t cell = position / shape_.cell_bits;
  const std::size_t pair = cell / shape_.columns * shape_.cell_bits + position % shape_.cell_bits;
  return pair * 2 * track_ + cell % shape_.columns;
}

Share CodeTable::tabulate(const iris::Template& enrolled, const Seed& alpha_seed) const {
  Share table = blank_table(alpha_seed);
  SecretBytes tracks(shape_.rows * shape_.cell_bits * 2 * track_);
  for (std::size_t pair = 0; pair < shape_.rows * shape_.cell_bits; ++pair) {
    for (std::size_t step = 0; step < track_; ++step) {
      const std::size_t column = (step + shape_.columns - rotations_ / 2) % shape_.columns;
      const std::size_t cell = pair / shape_.cell_bits * shape_.columns + column;
      const std::size_t position = cell * shape_.cell_bits + pair % shape_.cell_bits;
      const std::size_t lane = pair * 2 * track_ + step;
      tracks[lane + track_] = enrolled.mask[position] & enrolled.code[position];
      tracks[lane] = enrolled.mask[position] ^ tracks[lane + track_];
    }
  }
  for (std::size_t lane = 0; lane < tracks.size(); ++lane) {
    format.set_lane(table.cells, lane, tracks[lane]);
  }
  parallel_for(plan.batches.size(), [&](std::size_t index, std::size_t /*worker*/) {
    const ot::Batch& batch = plan.batches[index];
    for (std::size_t row = 2 * batch.first; row < 2 * (batch.first + batch.count); ++row) {
      const std::uint8_t* const agreeing = &tracks[window_of(row / 2) + row % 2 * track_];
      const std::uint8_t* const differing = &tracks[window_of(row / 2) + (1 - row % 2) * track_];
      Uint128 tag = 0;
      for (std::size_t j = 0; j < rotations_; ++j) {
        tag += table.alpha[j] * agreeing[j] + table.alpha[rotations_ + j] * differing[j];
      }
      table.tags[row] = field::reduce_wide(tag);
    }
  });
  return table;
}

Choices CodeTable::choose(const iris::Template& live) {
  Choices choices(live.code.size());
  for (std::size_t i = 0; i < choices.size(); ++i) {
    choices[i] = live.mask[i] + (live.mask[i] & live.code[i]);
  }
  return choices;
}

std::vector<iris::Comparison> CodeTable::compare(const Counters& sum) const {
  std::vector<iris::Comparison> shifts(rotations_);
  for (std::size_t j = 0; j < rotations_; ++j) {
    shifts[j].differing = static_cast<std::uint64_t>(sum[rotations_ + j]);
    shifts[j].overlap = static_cast<std::uint64_t>(sum[j] + sum[rotations_ + j]);
  }
  return shifts;
}

void CodeTable::write_rows(const Share& share, const ot::Batch& batch, std::uint32_t option,
                           WordSpan rows) const {
  if (option == 0) {
    return;
  }
  const std::size_t value = option - 1;
  const std::size_t lane = format.lane_bytes();
  const std::size_t window = rotations_ * lane;
  for (std::size_t i = 0; i < batch.count; ++i) {
    const WordSpan row = rows.subspan(i * format.words(), format.words());
    const ByteView from = bytes_of(share.cells).subspan(window_of(batch.first + i) * lane);
    auto* const to = reinterpret_cast<std::uint8_t*>(row.data());
    std::memcpy(to, &from[value * track_ * lane], window);
    std::memcpy(to + window, &from[(1 - value) * track_ * lane], window);
    row.back() = share.tags[2 * (batch.first + i) + value];
  }
}

}  // namespace fetool::shade
