// The negacyclic transform, with the lazy butterflies of Harvey, "Faster arithmetic for
// number-theoretic transforms" (2014). Several levels run on vectors held in registers.
#include "core/kernels/per_isa/declarations.hpp"
#include "core/kernels/per_isa/modular.hpp"

namespace fetool::kernels::FETOOL_ISA {
namespace {

constexpr std::size_t block_side = 16;
constexpr std::size_t strips = block_side / lanes;
constexpr std::size_t leaf_words = (block_side - 1) * 2 * block_side;

// Twiddles below one node of the tree, the same in every lane.
struct TreeFactors {
  const Constant* tree;
  std::size_t node;

  FETOOL_INLINE Factor operator()(unsigned level, std::size_t group) const {
    return spread(tree[(node << level) + group]);
  }
};

// Twiddles of the last four levels, where each lane holds a different row of a block.
struct LeafFactors {
  const std::uint32_t* leaves;

  FETOOL_INLINE Factor operator()(unsigned level, std::size_t group) const {
    const std::uint32_t* entry = leaves + ((std::size_t{1} << level) + group - 1) * 2 * block_side;
    const U32 quotient = load(entry + block_side);
    return {load(entry), quotient, odd_lanes(quotient)};
  }
};

// Cooley-Tukey levels on 2^Levels vectors. Values enter and leave in [0, 4p). In between, a
// difference that the next level only adds to stays in (-2p, 2p), which saves an addition.
template <unsigned Levels, class Factors>
FETOOL_INLINE void forward_levels(U32* v, Factors factors, U32 p) {
  constexpr std::size_t pairs = std::size_t{1} << (Levels - 1);
  const U32 twice = p + p;
#pragma GCC unroll 4
  for (unsigned level = 0; level < Levels; ++level) {
    const std::size_t half = pairs >> level;
#pragma GCC unroll 8
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      const std::size_t group = pair / half;
      const std::size_t i = pair + group * half;
      const U32 x = group % 2 == 1 ? lift_negative(v[i], twice) : reduce_once(v[i], twice);
      const U32 y = multiply_lazy(v[i + half], factors(level, group), p);
      v[i] = x + y;
      v[i + half] = pair % half < half / 2 ? x - y : x + twice - y;
    }
  }
}

// Gentleman-Sande levels, which undo those above. Values stay in [0, 2p).
template <unsigned Levels, class Factors>
FETOOL_INLINE void inverse_levels(U32* v, Factors factors, U32 p) {
  constexpr std::size_t pairs = std::size_t{1} << (Levels - 1);
  const U32 twice = p + p;
#pragma GCC unroll 4
  for (unsigned step = 0; step < Levels; ++step) {
    const std::size_t half = std::size_t{1} << step;
#pragma GCC unroll 8
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      const std::size_t group = pair / half;
      const std::size_t i = pair + group * half;
      const U32 difference = v[i] + twice - v[i + half];
      v[i] = reduce_once(v[i] + v[i + half], twice);
      v[i + half] = multiply_lazy(difference, factors(Levels - 1 - step, group), p);
    }
  }
}

template <std::size_t Count>
FETOOL_INLINE void load_column(U32* v, const std::uint32_t* from, std::size_t stride) {
#pragma GCC unroll 16
  for (std::size_t i = 0; i < Count; ++i) {
    v[i] = load(from + i * stride);
  }
}

template <std::size_t Count>
FETOOL_INLINE void store_column(std::uint32_t* to, const U32* v, std::size_t stride) {
#pragma GCC unroll 16
  for (std::size_t i = 0; i < Count; ++i) {
    store(to + i * stride, v[i]);
  }
}

// Strip `strip` of the transpose of a block.
FETOOL_INLINE void gather_transposed(U32* v, const U32 (&block)[strips][block_side],
                                     std::size_t strip) {
#pragma GCC unroll 4
  for (std::size_t square = 0; square < strips; ++square) {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < lanes; ++i) {
      v[square * lanes + i] = block[square][strip * lanes + i];
    }
    transpose(v + square * lanes);
  }
}

// One transform in progress. A node of the tree covers `size` consecutive values.
struct Transform {
  std::uint32_t* values;
  std::size_t degree;
  std::uint32_t prime;
  Twiddles twiddles;

  std::uint32_t* start(std::size_t node, std::size_t size) const {
    return values + node * size - degree;
  }
  const std::uint32_t* leaves(std::size_t node) const {
    return twiddles.leaves + (node - degree / ntt_block) * leaf_words;
  }
};

void forward_block(const Transform transform, std::size_t node) {
  std::uint32_t* const values = transform.start(node, ntt_block);
  const U32 p = splat(transform.prime);
  U32 block[strips][block_side];
  for (std::size_t strip = 0; strip < strips; ++strip) {
    load_column<block_side>(block[strip], values + strip * lanes, block_side);
    forward_levels<4>(block[strip], TreeFactors{transform.twiddles.tree, node}, p);
  }
  for (std::size_t strip = 0; strip < strips; ++strip) {
    U32 v[block_side];
    gather_transposed(v, block, strip);
    forward_levels<4>(v, LeafFactors{transform.leaves(node) + strip * lanes}, p);
#pragma GCC unroll 16
    for (U32& value : v) {
      value = reduce_once(reduce_once(value, p + p), p);
    }
    store_column<block_side>(values + strip * lanes, v, block_side);
  }
}

void inverse_block(const Transform transform, std::size_t node) {
  std::uint32_t* const values = transform.start(node, ntt_block);
  const U32 p = splat(transform.prime);
  U32 block[strips][block_side];
  for (std::size_t strip = 0; strip < strips; ++strip) {
    load_column<block_side>(block[strip], values + strip * lanes, block_side);
    inverse_levels<4>(block[strip], LeafFactors{transform.leaves(node) + strip * lanes}, p);
  }
  for (std::size_t strip = 0; strip < strips; ++strip) {
    U32 v[block_side];
    gather_transposed(v, block, strip);
    inverse_levels<4>(v, TreeFactors{transform.twiddles.tree, node}, p);
    store_column<block_side>(values + strip * lanes, v, block_side);
  }
}

// Runs the top `Levels` levels of a node in one pass over its values, and the rest by recursion.
template <bool Forward>
void transform_node(Transform transform, std::size_t node, std::size_t size);

template <bool Forward, unsigned Levels>
void split_node(const Transform transform, std::size_t node, std::size_t size) {
  constexpr std::size_t children = std::size_t{1} << Levels;
  const std::size_t stride = size / children;
  const auto recurse = [&] {
    for (std::size_t child = 0; child < children; ++child) {
      transform_node<Forward>(transform, node * children + child, stride);
    }
  };
  if constexpr (!Forward) {
    recurse();
  }
  std::uint32_t* const values = transform.start(node, size);
  const U32 p = splat(transform.prime);
  for (std::size_t column = 0; column < stride; column += lanes) {
    U32 v[children];
    load_column<children>(v, values + column, stride);
    if constexpr (Forward) {
      forward_levels<Levels>(v, TreeFactors{transform.twiddles.tree, node}, p);
    } else {
      inverse_levels<Levels>(v, TreeFactors{transform.twiddles.tree, node}, p);
    }
    store_column<children>(values + column, v, stride);
  }
  if constexpr (Forward) {
    recurse();
  }
}

template <bool Forward>
void transform_node(const Transform transform, std::size_t node, std::size_t size) {
  const std::size_t blocks = size / ntt_block;
  if (blocks == 1) {
    (Forward ? forward_block : inverse_block)(transform, node);
  } else if (blocks == 2) {
    split_node<Forward, 1>(transform, node, size);
  } else if (blocks == 4 || blocks == 32 || blocks == 64) {
    split_node<Forward, 2>(transform, node, size);
  } else if (blocks == 16) {
    split_node<Forward, 4>(transform, node, size);
  } else {
    split_node<Forward, 3>(transform, node, size);
  }
}

}  // namespace

// NOLINTBEGIN(readability-non-const-parameter): the values are written through Transform
void forward_ntt(std::uint32_t* values, std::size_t degree, const Modulus& modulus,
                 Twiddles twiddles) {
  transform_node<true>({values, degree, modulus.prime, twiddles}, 1, degree);
}

void inverse_ntt(std::uint32_t* values, std::size_t degree, const Modulus& modulus,
                 Twiddles twiddles) {
  transform_node<false>({values, degree, modulus.prime, twiddles}, 1, degree);
}
// NOLINTEND(readability-non-const-parameter)

}  // namespace fetool::kernels::FETOOL_ISA
