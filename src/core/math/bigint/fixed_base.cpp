#include "core/math/bigint/fixed_base.hpp"

#include <algorithm>
#include <bit>

#include "core/base/parallel.hpp"

namespace fetool::bigint {
namespace {

constexpr std::size_t window_bits = 5;
constexpr std::size_t window_entries = std::size_t{1} << window_bits;
constexpr std::size_t comb_entries = std::size_t{1} << comb_teeth;

// Calls work(ring, first, used) for each batch of `count` items, with a ring for that thread.
template <class Work>
void for_each_batch(const SquareRing& ring, std::size_t count, Work work) {
  PerWorker<SquareRing> rings([&] { return ring; });
  parallel_for(divide_up(count, ring.lanes()), [&](std::size_t task, std::size_t worker) {
    const std::size_t first = task * ring.lanes();
    work(rings[worker], first, std::min(ring.lanes(), count - first));
  });
}

Batch messages_of(const SquareRing& ring, std::span<const BlindedMessage> items) {
  Batch batch(ring.batch_words(), 0);
  for (std::size_t lane = 0; lane < items.size(); ++lane) {
    ring.load_message(batch.data(), lane, items[lane].message);
  }
  return batch;
}

// Entry e is the product of the teeth whose bits are set in e.
Batch comb_table(SquareRing& ring, LimbView combs, std::size_t first) {
  const std::size_t words = ring.batch_words();
  const std::size_t count = combs.size() / ring.width() / comb_teeth;
  Batch table(comb_entries * words);
  std::ranges::copy(ring.entered_one(), table.begin());
  for (std::size_t entry = 1; entry < comb_entries; ++entry) {
    std::uint64_t* out = &table[entry * words];
    const std::size_t lowest = entry & -entry;
    if (lowest != entry) {
      ring.multiply(out, &table[lowest * words], &table[(entry - lowest) * words]);
      continue;
    }
    for (std::size_t lane = 0; lane < ring.lanes(); ++lane) {
      const std::size_t tooth = (first + lane) % count * comb_teeth + std::countr_zero(entry);
      ring.load(out, lane, element(combs, tooth, ring.width()));
    }
    ring.enter(out);
  }
  return table;
}

Limb comb_column(LimbView exponent, std::size_t column, std::size_t spacing) {
  Limb entry = 0;
  for (std::size_t tooth = 0; tooth < comb_teeth; ++tooth) {
    entry |= bits_at(exponent, tooth * spacing + column, 1) << tooth;
  }
  return entry;
}

// For each base, `count` residues: the base itself, and then each the last one squared `spacing`
// times.
Limbs repeated_squares(const SquareRing& ring, LimbView bases, std::size_t count,
                       std::size_t spacing) {
  const std::size_t width = ring.width();
  Limbs squares(bases.size() * count);
  const auto work = [&](SquareRing& own, std::size_t first, std::size_t used) {
    Batch power(own.batch_words(), 0);
    for (std::size_t lane = 0; lane < used; ++lane) {
      own.load(power.data(), lane, element(bases, first + lane, width));
    }
    own.enter(power.data());
    for (std::size_t step = 0; step < count; ++step) {
      for (std::size_t bit = 0; step > 0 && bit < spacing; ++bit) {
        own.square(power.data());
      }
      Batch plain = power;
      own.leave(plain.data());
      for (std::size_t lane = 0; lane < used; ++lane) {
        own.store(element(squares, (first + lane) * count + step, width), plain.data(), lane);
      }
    }
  };
  for_each_batch(ring, bases.size() / width, work);
  return squares;
}

}  // namespace

FixedBase::FixedBase(const SquareRing& ring, LimbView base, std::size_t bits)
    : ring_(ring), windows_(divide_up(bits, window_bits)) {
  const std::size_t digits = ring.batch_words() / ring.lanes();
  table_.resize(windows_ * window_entries * digits);
  const Limbs steps = repeated_squares(ring, base, windows_, window_bits);
  for_each_batch(ring, windows_, [&](SquareRing& own, std::size_t first, std::size_t used) {
    Batch step(own.batch_words(), 0);
    for (std::size_t lane = 0; lane < used; ++lane) {
      own.load(step.data(), lane, element(steps, first + lane, own.width()));
    }
    own.enter(step.data());
    Batch power = own.entered_one();
    for (std::size_t entry = 0; entry < window_entries; ++entry) {
      for (std::size_t lane = 0; lane < used; ++lane) {
        const auto kept = element(table_, (first + lane) * window_entries + entry, digits);
        for (std::size_t digit = 0; digit < digits; ++digit) {
          kept[digit] = power[digit * own.lanes() + lane];
        }
      }
      own.multiply(power.data(), power.data(), step.data());
    }
  });
}

Limbs FixedBase::raise(const std::vector<BlindedMessage>& items) const {
  const std::size_t window_words = table_.size() / windows_;
  Limbs results(items.size() * ring_.width());
  for_each_batch(ring_, items.size(), [&](SquareRing& own, std::size_t first, std::size_t used) {
    Batch product = messages_of(own, std::span(items).subspan(first, used));
    Batch index(own.lanes(), 0);
    for (std::size_t window = 0; window < windows_; ++window) {
      for (std::size_t lane = 0; lane < used; ++lane) {
        index[lane] = bits_at(items[first + lane].exponent, window * window_bits, window_bits);
      }
      own.multiply_by_entry(product.data(), &table_[window * window_words], window_entries, index,
                            true);
    }
    for (std::size_t lane = 0; lane < used; ++lane) {
      own.store(element(results, first + lane, own.width()), product.data(), lane);
    }
  });
  return results;
}

Limbs make_combs(const SquareRing& ring, LimbView bases, std::size_t bits) {
  return repeated_squares(ring, bases, comb_teeth, divide_up(bits, comb_teeth));
}

Limbs raise_combs(const SquareRing& ring, LimbView combs, std::size_t bits,
                  const std::vector<BlindedMessage>& items) {
  const std::size_t spacing = divide_up(bits, comb_teeth);
  Limbs results(items.size() * ring.width());
  for_each_batch(ring, items.size(), [&](SquareRing& own, std::size_t first, std::size_t used) {
    const Batch table = comb_table(own, combs, first);
    Batch product = own.entered_one();
    Batch index(own.lanes(), 0);
    for (std::size_t column = spacing; column-- > 0;) {
      for (std::size_t lane = 0; lane < used; ++lane) {
        index[lane] = comb_column(items[first + lane].exponent, column, spacing);
      }
      own.square(product.data());
      own.multiply_by_entry(product.data(), table.data(), comb_entries, index);
    }
    const Batch messages = messages_of(own, std::span(items).subspan(first, used));
    own.multiply(product.data(), product.data(), messages.data());
    for (std::size_t lane = 0; lane < used; ++lane) {
      own.store(element(results, first + lane, own.width()), product.data(), lane);
    }
  });
  return results;
}

}  // namespace fetool::bigint
