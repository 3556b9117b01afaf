#include "core/schemes/trio/encoding.hpp"

#include <algorithm>
#include <cmath>

#include "core/kernels/kernels.hpp"

namespace fetool::trio {
namespace {

// A feature travels as itself plus the bias.
constexpr std::size_t feature_bits = 13;
constexpr std::uint32_t feature_bias = 4096;
// The squares of this many features stay within 2^30 whatever their bits. One sum over all of them
// could wrap round to a small number.
constexpr std::size_t run_length = 64;
constexpr std::size_t square_bits = 24;

void write_bits(std::uint32_t value, std::span<std::uint32_t> bits) {
  for (std::size_t k = 0; k < bits.size(); ++k) {
    bits[k] = value >> k & 1;
  }
}

std::uint32_t number_from(std::span<const std::uint32_t> bits) {
  std::uint32_t number = 0;
  for (std::size_t k = 0; k < bits.size(); ++k) {
    number += bits[k] << k;
  }
  return number;
}

std::uint32_t sign_bit_of(double value) {
  return static_cast<std::uint32_t>(std::signbit(value));
}

// Calls visit(place, valid ones, valid zeros) for each bit. Places go column by column, so that a
// rotation moves the whole code by one offset.
template <class Visit>
void for_each_eye_bit(const iris::Template& eye, iris::Shape shape, Visit visit) {
  for (std::size_t row = 0, at = 0; row < shape.rows; ++row) {
    for (std::size_t column = 0; column < shape.columns; ++column) {
      for (std::size_t bit = 0; bit < shape.cell_bits; ++bit, ++at) {
        const std::uint32_t valid = eye.mask[at];
        visit((column * shape.rows + row) * shape.cell_bits + bit, valid & eye.code[at],
              valid & (eye.code[at] ^ 1U));
      }
    }
  }
}

}  // namespace

// Dither moves each feature by less than 1. To the nearest, the errors of a vector with few
// distinct values would add up.
Encoding::Encoding(const SampleKind& kind)
    : kind_(kind),
      quantiser_{kind.rule, kind.length, kind.max_norm,
                 (longest_norm - std::sqrt(static_cast<double>(kind.length))) / kind.max_norm,
                 embedding::Rounding::dithered} {}

std::size_t Encoding::length() const {
  return round_up(kind_.is_iris() ? kind_.eye.shape.bits() : kind_.length, kernels::lane_group);
}

std::size_t Encoding::runs() const {
  return divide_up(kind_.length, run_length);
}

std::size_t Encoding::probe_words() const {
  if (kind_.is_iris()) {
    return 2 * kind_.eye.shape.bits();
  }
  return kind_.rule.is_hamming() ? kind_.length
                                 : feature_bits * kind_.length + square_bits * (runs() + 1);
}

std::size_t Encoding::check_words() const {
  if (kind_.is_iris()) {
    return 2 * probe_words() + kind_.eye.shape.bits();
  }
  return 2 * probe_words() + (kind_.rule.is_hamming() ? 0 : runs() + 1);
}

void Encoding::encode_row(const Sample& sample, std::span<std::uint32_t> out) const {
  std::ranges::fill(out, 0);
  if (kind_.is_iris()) {
    const auto mask = out.subspan(length());
    for_each_eye_bit(sample.eye, kind_.eye.shape, [&](std::size_t at, auto one, auto zero) {
      out[at] = one - zero;
      mask[at] = one + zero;
    });
  } else if (kind_.rule.is_hamming()) {
    std::ranges::transform(sample.values, out.begin(),
                           [](double value) { return 1 - 2 * sign_bit_of(value); });
  } else {
    std::ranges::transform(quantiser_.quantise(sample.values, embedding::Side::enrolled).integers,
                           out.begin(),
                           [](auto value) { return static_cast<std::uint32_t>(value); });
  }
}

void Encoding::encode_probe(const Sample& sample, std::span<std::uint32_t> out) const {
  if (kind_.is_iris()) {
    const auto zeros = out.subspan(kind_.eye.shape.bits());
    for_each_eye_bit(sample.eye, kind_.eye.shape, [&](std::size_t at, auto one, auto zero) {
      out[at] = one;
      zeros[at] = zero;
    });
    return;
  }
  if (kind_.rule.is_hamming()) {
    std::ranges::transform(sample.values, out.begin(),
                           [](double value) { return 1 - sign_bit_of(value); });
    return;
  }
  const auto features = quantiser_.quantise(sample.values, embedding::Side::probe).integers;
  const auto sums = out.subspan(feature_bits * kind_.length);
  std::uint32_t slack = most_squares;
  for (std::size_t run = 0; run < runs(); ++run) {
    std::uint32_t squares = 0;
    for (std::size_t i = run * run_length; i < std::min((run + 1) * run_length, kind_.length);
         ++i) {
      const auto feature = static_cast<std::uint32_t>(features[i]);
      write_bits(feature + feature_bias, out.subspan(i * feature_bits, feature_bits));
      squares += feature * feature;
    }
    write_bits(squares, sums.subspan(run * square_bits, square_bits));
    slack -= squares;
  }
  write_bits(slack, sums.last(square_bits));
}

ProbeShare Encoding::take_probe(std::size_t server, std::span<const std::uint32_t> bits,
                                std::span<std::uint32_t> checks) const {
  const Weights weights = weights_of.at(server);
  for (std::size_t i = 0; i < bits.size(); ++i) {
    // Shares that are not on a line would give random scores, and half the gallery would match.
    checks[2 * i] = weights.linear * bits[i];
    checks[2 * i + 1] = weights.product * bits[i] * (bits[i] - weights.one);
  }
  checks = checks.subspan(2 * bits.size());
  if (kind_.is_iris()) {
    return take_eye(weights, bits, checks);
  }
  if (!kind_.rule.is_hamming()) {
    return take_embedding(weights, bits, checks);
  }
  // Each bit becomes +1 or -1. With a mask, a probe of one bit could read it in every template.
  ProbeShare probe{Words(length(), 0)};
  std::ranges::transform(bits, probe.values.begin(),
                         [&](std::uint32_t bit) { return 2 * bit - weights.one; });
  return probe;
}

ProbeShare Encoding::take_eye(const Weights& weights, std::span<const std::uint32_t> bits,
                              std::span<std::uint32_t> checks) const {
  const std::size_t size = kind_.eye.shape.bits();
  const auto zeros = bits.subspan(size);
  for (std::size_t i = 0; i < size; ++i) {
    checks[i] = weights.product * bits[i] * zeros[i];  // Or it would count twice in the overlap.
  }
  const std::size_t margin = kind_.eye.shifts * rotation_step();
  ProbeShare probe{Words(length() + 2 * margin), Words(length() + 2 * margin)};
  for (std::size_t i = 0, at = (size - margin) % size; i < probe.values.size(); ++i) {
    probe.values[i] = bits[at] - zeros[at];
    probe.mask[i] = bits[at] + zeros[at];
    at = at + 1 == size ? 0 : at + 1;
  }
  return probe;
}

ProbeShare Encoding::take_embedding(const Weights& weights, std::span<const std::uint32_t> bits,
                                    std::span<std::uint32_t> checks) const {
  ProbeShare probe{Words(length(), 0)};
  const auto sums = bits.subspan(feature_bits * kind_.length);
  std::uint32_t total = number_from(sums.last(square_bits));
  for (std::size_t run = 0; run < runs(); ++run) {
    std::uint32_t squares = 0;
    for (std::size_t i = run * run_length; i < std::min((run + 1) * run_length, kind_.length);
         ++i) {
      probe.values[i] =
          number_from(bits.subspan(i * feature_bits, feature_bits)) - feature_bias * weights.one;
      squares += probe.values[i] * probe.values[i];
    }
    const std::uint32_t claimed = number_from(sums.subspan(run * square_bits, square_bits));
    checks[run] = weights.product * squares - weights.one * claimed;
    probe.squares += squares;
    total += claimed;
  }
  checks[runs()] = weights.one * (total - most_squares);
  return probe;
}

}  // namespace fetool::trio
