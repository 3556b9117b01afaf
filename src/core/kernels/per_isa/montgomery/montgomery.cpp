#include "core/kernels/montgomery.hpp"

#include "core/kernels/per_isa/montgomery/column.hpp"

namespace fetool::kernels::FETOOL_ISA::montgomery {
namespace {

static_assert(digit_group % tile == 0);

const Digits* digits(const std::uint64_t* words) {
  return reinterpret_cast<const Digits*>(words);
}

Digits* digits(std::uint64_t* words) {
  return reinterpret_cast<Digits*>(words);
}

Digits digit_mask(const LaneModulus& modulus) {
  return Digits{} + ((std::uint64_t{1} << modulus.digit_bits) - 1);
}

// Adds the tiles a[i] * b[block - i], for i from `first` up to `end`.
[[gnu::always_inline]] inline void add_tiles(Column* columns, const Digits* a, const Digits* b,
                                             std::size_t block, std::size_t first,
                                             std::size_t end) {
  for (std::size_t i = first; i < end; ++i) {
    const Digits* left = a + i * tile;
    const Digits* right = b + (block - i) * tile;
#pragma GCC unroll 4
    for (std::size_t row = 0; row < tile; ++row) {
#pragma GCC unroll 4
      for (std::size_t at = 0; at < tile; ++at) {
        columns[row + at].add_product(left[row], right[at]);
      }
    }
  }
}

[[gnu::always_inline]] inline void next_block(Column* columns) {
#pragma GCC unroll 4
  for (std::size_t at = 0; at < tile; ++at) {
    columns[at] = columns[at + tile];
    columns[at + tile] = {};
  }
}

struct Product {
  const Digits* a;
  const Digits* b;
};

// Montgomery's reduction by product scanning: out = (sum of the products + q N) / R, with q left at
// the front of the scratch. With `Upper`, the q that is found there is first subtracted modulo N.
template <bool Upper, std::size_t Count>
void reduce(Digits* out, const Product (&products)[Count], const LaneModulus& modulus) {
  const std::size_t blocks = modulus.size / tile;
  const unsigned bits = modulus.digit_bits;
  const Digits mask = digit_mask(modulus);
  const Digits* n = digits(modulus.digits);
  Digits* q = digits(modulus.scratch);
  Column columns[2 * tile];
  for (std::size_t block = 0; block < blocks; ++block) {
    for (const Product& product : products) {
      add_tiles(columns, product.a, product.b, block, 0, block + 1);
    }
    add_tiles(columns, q, n, block, 0, block);
#pragma GCC unroll 4
    for (std::size_t at = 0; at < tile; ++at) {
      const std::size_t place = block * tile + at;
      if constexpr (Upper) {
        columns[at].add(mask - q[place] + digits(modulus.correction)[place]);
      }
      const Digits digit = low_product(columns[at].low(), *digits(modulus.inverse)) & mask;
      q[place] = digit;
#pragma GCC unroll 4
      for (std::size_t step = 0; step < tile; ++step) {
        columns[at + step].add_product(digit, n[step]);
      }
      columns[at + 1].carry_from(columns[at], bits);
    }
    next_block(columns);
  }
  for (std::size_t block = 0; block < blocks; ++block) {
    for (const Product& product : products) {
      add_tiles(columns, product.a, product.b, blocks + block, block + 1, blocks);
    }
    add_tiles(columns, q, n, blocks + block, block + 1, blocks);
#pragma GCC unroll 4
    for (std::size_t at = 0; at < tile; ++at) {
      out[block * tile + at] = columns[at].low() & mask;
      columns[at + 1].carry_from(columns[at], bits);
    }
    next_block(columns);
  }
}

// out = value + (value & chosen), carried.
void add_to_itself(Digits* out, const Digits* value, Digits chosen, const LaneModulus& modulus) {
  const Digits mask = digit_mask(modulus);
  Digits carry{};
  for (std::size_t place = 0; place < modulus.size; ++place) {
    const Digits sum = value[place] + (value[place] & chosen) + carry;
    out[place] = sum & mask;
    carry = sum >> modulus.digit_bits;
  }
}

void multiply(std::uint64_t* out, const std::uint64_t* a, const std::uint64_t* b,
              const LaneModulus& modulus) {
  reduce<false>(digits(out), {{digits(a), digits(b)}}, modulus);
}

void double_if(std::uint64_t* value, const std::uint64_t* bit, const LaneModulus& modulus) {
  add_to_itself(digits(value), digits(value), ~mask_of_zero(*digits(bit)), modulus);
}

// If a0 b0 + q N = z0 R, then (a0 + a1 N)(b0 + b1 N) / R = z0 + N (a0 b1 + a1 b0 - q) / R modulo
// N^2. That is five half-length products, where a plain product modulo N^2 takes eight.
template <std::size_t Count>
void reduce_pair(Digits* out, Product lower, const Product (&upper)[Count],
                 const LaneModulus& modulus) {
  Digits* z0 = digits(modulus.scratch) + modulus.size;
  reduce<false>(z0, {lower}, modulus);
  reduce<true>(out + modulus.size, upper, modulus);
  __builtin_memcpy(out, z0, modulus.size * sizeof(Digits));
}

void multiply_pairs(std::uint64_t* out, const std::uint64_t* a, const std::uint64_t* b,
                    const LaneModulus& modulus) {
  const Digits* a0 = digits(a);
  const Digits* b0 = digits(b);
  reduce_pair(digits(out), {a0, b0}, {{a0, b0 + modulus.size}, {a0 + modulus.size, b0}}, modulus);
}

void square_pair(std::uint64_t* out, const std::uint64_t* a, const LaneModulus& modulus) {
  const Digits* a0 = digits(a);
  Digits* twice_a1 = digits(modulus.scratch) + 2 * modulus.size;
  add_to_itself(twice_a1, a0 + modulus.size, ~Digits{}, modulus);
  reduce_pair(digits(out), {a0, a0}, {{a0, twice_a1}}, modulus);
}

// Reads the whole table, whatever the index. `Word` is a vector, or one word for all lanes.
template <class Word>
void scan_table(Digits* out, const Word* table, std::size_t entries, Digits index,
                std::size_t width) {
  constexpr std::size_t run = 2 * digit_group;
  for (std::size_t place = 0; place < width; place += run) {
    Digits found[run] = {};
    for (std::size_t entry = 0; entry < entries; ++entry) {
      const Digits wanted = mask_of_zero(index ^ entry);
#pragma GCC unroll 8
      for (std::size_t at = 0; at < run; ++at) {
        found[at] |= wanted & table[entry * width + place + at];
      }
    }
#pragma GCC unroll 8
    for (std::size_t at = 0; at < run; ++at) {
      out[place + at] = found[at];
    }
  }
}

void select(std::uint64_t* out, const std::uint64_t* table, std::size_t entries,
            const std::uint64_t* index, const LaneModulus& modulus) {
  scan_table(digits(out), digits(table), entries, *digits(index), 2 * modulus.size);
}

void select_shared(std::uint64_t* out, const std::uint64_t* table, std::size_t entries,
                   const std::uint64_t* index, const LaneModulus& modulus) {
  scan_table(digits(out), table, entries, *digits(index), 2 * modulus.size);
}

}  // namespace

extern const MontgomeryKernels table{lanes,       widest_digit, column_bits,
                                     multiply,    double_if,    multiply_pairs,
                                     square_pair, select,       select_shared};

}  // namespace fetool::kernels::FETOOL_ISA::montgomery
