#include "core/math/bigint/products.hpp"

#include <algorithm>
#include <limits>

#include "core/base/parallel.hpp"

namespace fetool::bigint {
namespace {

// Each list is cut into `parts` pieces of `rows` items, and each piece gets a lane.
struct Cut {
  std::size_t parts;
  std::size_t rows;

  // The item that `piece` has in `row`, if it has one.
  template <class Item>
  const Item* item(const std::vector<std::vector<Item>>& lists, std::size_t piece,
                   std::size_t row) const {
    const std::size_t list = piece / parts;
    const std::size_t at = piece % parts * rows + row;
    return list < lists.size() && at < lists[list].size() ? &lists[list][at] : nullptr;
  }
};

// The quickest cut, if a piece costs `fixed_rows` more than its own rows.
template <class List>
Cut quickest_cut(const SquareRing& ring, const std::vector<List>& lists, std::size_t fixed_rows,
                 std::size_t most_rows) {
  std::size_t longest = 1;
  for (const List& list : lists) {
    longest = std::max(longest, list.size());
  }
  const std::size_t at_once = ring.lanes() * thread_count();
  const std::size_t fewest = divide_up(longest, std::min(longest, most_rows));
  Cut best{};
  std::size_t least = std::numeric_limits<std::size_t>::max();
  for (std::size_t parts = fewest; parts < fewest + at_once; ++parts) {
    const std::size_t rows = divide_up(longest, parts);
    const std::size_t cost = divide_up(lists.size() * parts, at_once) * (fixed_rows + rows);
    if (cost < least) {
      least = cost;
      best = {parts, rows};
    }
  }
  return best;
}

// Calls work(ring, first piece) for each batch of pieces, which returns their plain products.
template <class Work>
Limbs multiply_pieces(const SquareRing& ring, std::size_t lists, Cut cut, Work work) {
  const std::size_t pieces = lists * cut.parts;
  Limbs results(pieces * ring.width());
  parallel_for(divide_up(pieces, ring.lanes()), [&](std::size_t task, std::size_t /*worker*/) {
    SquareRing own = ring;
    const std::size_t first = task * ring.lanes();
    const Batch batch = work(own, first);
    for (std::size_t piece = first; piece < std::min(pieces, first + ring.lanes()); ++piece) {
      own.store(element(results, piece, ring.width()), batch.data(), piece - first);
    }
  });
  return results;
}

// Factors are never entered: a first factor of R^rows makes up for all their divisions by R.
Limbs plain_pieces(const SquareRing& ring, const std::vector<Factors>& lists, Cut cut) {
  const Batch start = ring.radix_power(cut.rows);
  return multiply_pieces(ring, lists.size(), cut, [&](SquareRing& own, std::size_t first) {
    Batch product = start;
    Batch factor(own.batch_words());
    for (std::size_t row = 0; row < cut.rows; ++row) {
      for (std::size_t lane = 0; lane < own.lanes(); ++lane) {
        const LimbView* item = cut.item(lists, first + lane, row);
        own.load(factor.data(), lane, item != nullptr ? *item : LimbView());
      }
      own.multiply(product.data(), product.data(), factor.data());
    }
    return product;
  });
}

Limbs join_pieces(const SquareRing& ring, Limbs pieces, std::size_t parts) {
  if (parts == 1) {
    return pieces;
  }
  std::vector<Factors> lists(pieces.size() / ring.width() / parts);
  for (std::size_t piece = 0; piece < lists.size() * parts; ++piece) {
    lists[piece / parts].emplace_back(element(pieces, piece, ring.width()));
  }
  return plain_pieces(ring, lists, {1, parts});
}

// Straus's method, with fixed windows.
class SharedSquarings {
 public:
  // With `inverses`, exponents are signed. Flipping their top bit adds 2^(bits - 1) to each, and
  // starting from the inverse of the product of the bases takes that away again.
  SharedSquarings(const SquareRing& ring, const std::vector<Powers>& lists, std::size_t bits,
                  LimbView inverses)
      : lists_(lists), bits_(bits), inverses_(inverses) {
    // In 64ths of a product: filling a table, then scanning it and multiplying for each window.
    const auto cost = [bits](std::size_t window) {
      return (std::size_t{64} << window) + divide_up(bits, window) * (64 + (1U << window) / 2);
    };
    while (window_ < 5 && cost(window_ + 1) < cost(window_)) {
      ++window_;
    }
    constexpr std::size_t most_tables = 32;
    cut_ = quickest_cut(ring, lists, divide_up(52 * bits, cost(window_)), most_tables);
  }

  Limbs run(const SquareRing& ring) const {
    const auto work = [this](SquareRing& own, std::size_t first) { return raise(own, first); };
    return join_pieces(ring, multiply_pieces(ring, lists_.size(), cut_, work), cut_.parts);
  }

 private:
  std::size_t entries() const { return std::size_t{1} << window_; }

  Batch table_of(SquareRing& ring, std::size_t first, std::size_t row) const {
    const std::size_t words = ring.batch_words();
    Batch table(entries() * words);
    std::ranges::copy(ring.entered_one(), table.begin());
    std::uint64_t* base = &table[words];
    for (std::size_t lane = 0; lane < ring.lanes(); ++lane) {
      const Power* power = cut_.item(lists_, first + lane, row);
      ring.load(base, lane, power != nullptr ? power->base : LimbView());
    }
    ring.enter(base);
    for (std::size_t entry = 2; entry < entries(); ++entry) {
      ring.multiply(&table[entry * words], &table[(entry - 1) * words], base);
    }
    return table;
  }

  Batch start_of(SquareRing& ring, std::size_t first) const {
    Batch start(ring.batch_words());
    for (std::size_t piece = first; piece < first + ring.lanes(); ++piece) {
      const std::size_t list = piece / cut_.parts;
      const bool leads = piece % cut_.parts == 0 && list < inverses_.size() / ring.width();
      ring.load(start.data(), piece - first,
                leads ? element(inverses_, list, ring.width()) : LimbView());
    }
    ring.enter(start.data());
    return start;
  }

  Limb window_at(const Power* power, std::size_t bit) const {
    if (power == nullptr) {
      return 0;
    }
    const std::size_t count = std::min(window_, bits_ - bit);
    const bool flip = !inverses_.empty() && bit + count == bits_;
    return bits_at(power->exponent, bit, count) ^ (flip ? Limb{1} << (count - 1) : 0);
  }

  Batch raise(SquareRing& ring, std::size_t first) const {
    std::vector<Batch> tables;
    tables.reserve(cut_.rows);
    for (std::size_t row = 0; row < cut_.rows; ++row) {
      tables.push_back(table_of(ring, first, row));
    }
    Batch product = start_of(ring, first);
    Batch index(ring.lanes());
    for (std::size_t bit = bits_; bit-- > 0;) {
      for (std::size_t row = 0; row < cut_.rows && bit % window_ == 0; ++row) {
        for (std::size_t lane = 0; lane < ring.lanes(); ++lane) {
          index[lane] = window_at(cut_.item(lists_, first + lane, row), bit);
        }
        ring.multiply_by_entry(product.data(), tables[row].data(), entries(), index);
      }
      if (bit > 0) {
        ring.square(product.data());
      }
    }
    ring.leave(product.data());
    return product;
  }

  const std::vector<Powers>& lists_;
  std::size_t bits_;
  LimbView inverses_;
  std::size_t window_ = 1;
  Cut cut_{};
};

}  // namespace

Limbs products(const SquareRing& ring, const std::vector<Factors>& lists) {
  constexpr std::size_t fixed_rows = 16;
  const Cut cut = quickest_cut(ring, lists, fixed_rows, std::numeric_limits<std::size_t>::max());
  return join_pieces(ring, plain_pieces(ring, lists, cut), cut.parts);
}

Limbs products_of_powers(const SquareRing& ring, const std::vector<Powers>& lists,
                         std::size_t bits) {
  return SharedSquarings(ring, lists, bits, {}).run(ring);
}

std::optional<Limbs> products_of_signed_powers(const SquareRing& ring,
                                               const std::vector<Powers>& lists, std::size_t bits) {
  std::vector<Factors> bases(lists.size());
  for (std::size_t list = 0; list < lists.size(); ++list) {
    for (const Power& power : lists[list]) {
      bases[list].push_back(power.base);
    }
  }
  Limbs inverses = products(ring, bases);
  for (std::size_t list = 0; list < lists.size(); ++list) {
    const LimbSpan product = element(inverses, list, ring.width());
    const std::optional<Limbs> inverse = ring.inverse(product);
    if (!inverse) {
      return std::nullopt;
    }
    std::ranges::copy(*inverse, product.begin());
  }
  return SharedSquarings(ring, lists, bits, inverses).run(ring);
}

}  // namespace fetool::bigint
