#include "core/functions/disclosure.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include <fmt/core.h>

#include "core/math/ring/primes.hpp"
#include "core/random/stream.hpp"

namespace fetool::functions {
namespace {

// Stored spans make these part of the file formats.
enum DisclosureStream : std::uint16_t { for_prime = 1, for_point = 2 };

// From this length on, about half as many rows as entries give a vector of small values away.
constexpr std::size_t least_long_vector = 16;

// Between 2^29 and 2^30. No transform is taken, but a PrimeRing wants a prime that has one.
RowSpan::Field random_field(const Seed& seed) {
  constexpr std::uint32_t stride = 2 * kernels::ntt_block;
  constexpr std::uint32_t least = 1U << (kernels::most_prime_bits - 1);
  for (random::Stream stream(seed, for_prime, 0);;) {
    std::array<std::uint8_t, 4> bytes{};
    stream.fill(bytes);
    const std::uint32_t candidate =
        least + std::bit_cast<std::uint32_t>(bytes) * stride % least + 1;
    if (ring::is_prime(candidate)) {
      return std::make_shared<ring::PrimeRing>(kernels::ntt_block, candidate);
    }
  }
}

}  // namespace

Disclosure::Disclosure(const Shape& shape, const Seed& seed)
    : shape_(shape), field_(random_field(seed)), span_(field_, shape.entries()) {
  if (shape.quadratic) {
    point_.assign(span_.width(), 0);
    random::Stream(seed, for_point, 0)
        .fill_below(std::span(point_).first(shape.length), field_->prime());
  }
}

// A weight may have 64 bits, which is more than the kernel reduces at once.
RowSpan::Row Disclosure::residues(Units values) const {
  SecretBuffer<std::int64_t> half(span_.width(), 0);
  RowSpan::Row low(half.size());
  RowSpan::Row high(half.size());
  std::ranges::transform(values, half.begin(), [](std::int64_t y) { return y & UINT32_MAX; });
  field_->reduce(low, half);
  std::ranges::transform(values, half.begin(), [](std::int64_t y) { return y >> 32; });
  field_->reduce(high, half);
  field_->scale(low, high, field_->modulus().two_to_32, low);
  return low;
}

RowSpan::Row Disclosure::gradient(Units matrix) const {
  RowSpan::Row by_rows(span_.width(), 0);     // F r
  RowSpan::Row by_columns(span_.width(), 0);  // F' r
  for (std::size_t i = 0; i < shape_.length; ++i) {
    const RowSpan::Row row = residues(matrix.subspan(i * shape_.length, shape_.length));
    by_rows[i] = field_->dot(row, point_);
    field_->scale(by_columns, row, field_->constant(point_[i]), by_columns);
  }
  field_->add(by_rows, by_rows, by_columns);
  return by_rows;
}

void Disclosure::add(Units weights) {
  span_.add(shape_.quadratic ? gradient(weights) : residues(weights));
}

void Disclosure::merge(const Disclosure& other) {
  for (std::size_t index = 0; index < other.span_.rank(); ++index) {
    span_.add(other.span_.row(index));
  }
}

// A vector of the span that is 0 outside one client's entries can use only the reduced rows whose
// pivots lie among them. So there is one just if those rows, without those entries, are dependent.
std::optional<std::size_t> Disclosure::client_alone() const {
  const RowSpan reduced = span_.fully_reduced();
  std::map<std::size_t, std::vector<std::size_t>> rows_of;
  for (std::size_t index = 0; index < reduced.rank(); ++index) {
    rows_of[reduced.pivot(index) / shape_.length].push_back(index);
  }
  for (const auto& [client, indices] : rows_of) {
    RowSpan of_others(field_, shape_.entries());
    for (const std::size_t index : indices) {
      RowSpan::Row row = reduced.row(index);
      std::ranges::fill(std::span(row).subspan(client * shape_.length, shape_.length), 0);
      if (!of_others.add(row)) {
        return client;
      }
    }
  }
  return std::nullopt;
}

std::optional<std::string> Disclosure::leak_by_rank() const {
  const std::size_t entries = shape_.entries();
  if (can_leak(shape_) && span_.rank() == entries) {
    return fmt::format("give the whole vector away{}", shape_.quadratic ? ", up to its signs" : "");
  }
  if (entries >= least_long_vector && 2 * span_.rank() > entries) {
    return fmt::format(
        "give more independent results than half the {} entries, which can give a vector away",
        entries);
  }
  return std::nullopt;
}

std::optional<std::string> Disclosure::leak() const {
  if (auto found = leak_by_rank()) {
    return found;
  }
  if (const auto client = shape_.clients > 1 ? client_alone() : std::nullopt) {
    return fmt::format("give a sum of client {}'s values alone", *client + 1);
  }
  return std::nullopt;
}

}  // namespace fetool::functions
