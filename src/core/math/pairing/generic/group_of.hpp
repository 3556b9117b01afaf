#pragma once

#include <cstring>
#include <memory>
#include <stdexcept>

#include "core/base/parallel.hpp"
#include "core/math/pairing/generic/batch_check.hpp"
#include "core/math/pairing/generic/encoding.hpp"
#include "core/math/pairing/generic/hash_to_curve.hpp"
#include "core/math/pairing/generic/multiply.hpp"
#include "core/math/pairing/group.hpp"

namespace fetool::pairing {

// An Element holds the words of a point or an Fp12, and then zeros.
template <class Opaque, class Value>
Opaque to_element(const Value& value) {
  static_assert(sizeof(Value) <= sizeof(Opaque));
  Opaque out{};
  std::memcpy(&out, &value, sizeof value);
  return out;
}

template <class Value, class Opaque>
Value from_element(const Opaque& element) {
  Value out;
  std::memcpy(&out, &element, sizeof out);
  return out;
}

template <class Field, class Opaque>
SecretBuffer<Affine<Field>> affine_from_elements(std::span<const Opaque> elements) {
  SecretBuffer<Point<Field>> points(elements.size());
  std::ranges::transform(elements, points.begin(), from_element<Point<Field>, Opaque>);
  return to_affine<Field>(points);
}

template <class Field, class Opaque>
class GroupOf final : public Group<Opaque> {
 public:
  Opaque identity() const override { return wrap(P::identity()); }
  Opaque generator() const override { return wrap(P::generator()); }
  Opaque add(const Opaque& p, const Opaque& q) const override { return wrap(open(p) + open(q)); }
  Opaque negate(const Opaque& p) const override { return wrap(-open(p)); }
  bool equal(const Opaque& p, const Opaque& q) const override {
    return open(p).equals(open(q)) != 0;
  }

  Opaque multiply(const Opaque& p, const Scalar& factor) const override {
    return wrap(secret_multiple(open(p), Digits(factor).limbs));
  }

  Group<Opaque>::FixedBase fixed_base(const Opaque& p) const override {
    return [comb = std::make_shared<Comb<Field>>(open(p))](const Scalar& factor) {
      return wrap(comb->multiple(Digits(factor).limbs));
    };
  }

  Points<Opaque> lift(std::span<const Scalar> factors) const override {
    static const Comb<Field> comb(P::generator());
    return collect(factors.size(),
                   [&](std::size_t i) { return comb.multiple(Digits(factors[i]).limbs); });
  }

  Points<Opaque> weighted_sums(std::span<const Opaque> points,
                               std::span<const std::int64_t> weights,
                               std::int64_t bound) const override {
    const std::size_t width = points.size();
    const std::size_t digits = divide_up(std::bit_width(static_cast<std::uint64_t>(bound)), 4);
    SecretBuffer<Multiples<Field>> tables(width);
    in_batches(width, [&](std::size_t i) { tables[i] = Multiples<Field>(open(points[i])); });
    return collect(weights.size() / width, [&](std::size_t row) {
      return weighted_sum<Field>(tables, weights.subspan(row * width, width), digits);
    });
  }

  Opaque hash(ByteView message, std::string_view domain) const override {
    return wrap(hash_to_curve<Field>(message, domain));
  }

  std::size_t encoded_size() const override { return Field::encoded_size; }

  void write(ByteWriter& out, std::span<const Opaque> points) const override {
    for (const Affine<Field>& p : affine_from_elements<Field>(points)) {
      encode_point(p, out.extend(Field::encoded_size).data());
    }
  }

  Points<Opaque> read(ByteReader& in, std::size_t count) const override {
    SecretBuffer<P> points(count);
    decode(in, points, Subgroup::test);
    return wrap_all(points);
  }

  std::vector<Points<Opaque>> read_rows(std::span<ByteReader> rows,
                                        std::size_t count) const override {
    // The buckets cost as much as 1,400 tests, and 22 additions for each point. IFMA's lanes test a
    // point in less time than those take.
    constexpr bool has_cofactor = Field::degree == 2 || Field::Curve::family != Family::bn;
    const bool together = has_cofactor && !ifma_in_use && rows.size() * count >= 2500;
    SecretBuffer<P> points(rows.size() * count);
    const auto row = [&](std::size_t i) { return std::span(points).subspan(i * count, count); };
    const std::vector<ByteReader> starts(rows.begin(), rows.end());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      decode(rows[i], row(i), together ? Subgroup::leave : Subgroup::test);
    }
    if (together && !all_in_subgroup(std::span<const P>(points))) {
      for (ByteReader again : starts) {
        read(again, count);  // It names the fault.
      }
      throw std::logic_error("points of the subgroup have a sum outside it");
    }
    std::vector<Points<Opaque>> out(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      out[i] = wrap_all(row(i));
    }
    return out;
  }

 private:
  using P = Point<Field>;

  // A scalar as a plain number, wiped after use.
  struct Digits {
    explicit Digits(const Scalar& factor) : limbs(factor.number()) {}
    ~Digits() { wipe(limbs.data(), sizeof limbs); }
    Limbs<4> limbs;
  };

  static Opaque wrap(const P& p) { return to_element<Opaque>(p); }
  static P open(const Opaque& p) { return from_element<P>(p); }

  static Points<Opaque> wrap_all(std::span<const P> points) {
    Points<Opaque> out(points.size());
    std::ranges::transform(points, out.begin(), wrap);
    return out;
  }

  static void decode(ByteReader& in, std::span<P> points, Subgroup subgroup) {
    constexpr std::size_t size = Field::encoded_size;
    const std::size_t count = points.size();
    const ByteView bytes = in.raw(count * size);
    at_place(in.name(), [&] {
      parallel_for(
          divide_up(count, decoding_batch), [&](std::size_t batch, std::size_t /*worker*/) {
            const std::size_t first = batch * decoding_batch;
            decode_points(bytes.subspan(first * size),
                          points.subspan(first, std::min(decoding_batch, count - first)), subgroup);
          });
    });
  }

  // A few points are not worth a thread.
  static void in_batches(std::size_t count, const std::function<void(std::size_t)>& task) {
    constexpr std::size_t batch = 8;
    parallel_for(divide_up(count, batch), [&](std::size_t index, std::size_t /*worker*/) {
      for (std::size_t i = index * batch; i < std::min(count, (index + 1) * batch); ++i) {
        task(i);
      }
    });
  }

  static Points<Opaque> collect(std::size_t count, const std::function<P(std::size_t)>& make) {
    Points<Opaque> out(count);
    in_batches(count, [&](std::size_t i) { out[i] = wrap(make(i)); });
    return out;
  }
};

}  // namespace fetool::pairing
