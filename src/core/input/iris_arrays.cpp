// Iris codes and masks in numpy arrays.

#include <algorithm>

#include "core/input/iris_bits.hpp"

namespace fetool::input {
namespace {

using Dimensions = std::vector<std::size_t>;

// Whether `dimensions` is `tail`, or a count followed by it. Dimensions of 1 do not matter.
bool is_one_or_many(Dimensions dimensions, Dimensions tail) {
  std::erase(dimensions, 1);
  std::erase(tail, 1);
  if (dimensions.size() == tail.size() + 1) {
    dimensions.erase(dimensions.begin());
  }
  return dimensions == tail;
}

bool fits_packed(const Dimensions& dimensions, IrisShape shape) {
  const std::size_t row_bits = shape.columns * shape.cell_bits;
  return (shape.bits() % 8 == 0 && is_one_or_many(dimensions, {shape.bits() / 8})) ||
         (row_bits % 8 == 0 && is_one_or_many(dimensions, {shape.rows, row_bits / 8}));
}

class ArrayPlanes final : public BitPlanes {
 public:
  ArrayPlanes(Array array, IrisShape shape)
      : BitPlanes(array.name(), shape), array_(std::move(array)) {
    const auto order = bit_order(array_.shape(), shape);
    if (!order || array_.element().is_text() || (order == BitOrder::packed && !holds_bytes())) {
      throw wrong_layout("has the shape " + array_.shape_text(), shape).at(name());
    }
    order_ = *order;
  }

 private:
  bool holds_bytes() const {
    return array_.element().size == 1 && array_.element().kind == Element::Kind::unsigned_integer;
  }

  bool append_more(SecretBytes& bits) override {
    if (array_.at_end()) {
      return false;
    }
    const std::size_t count = shape().bits() / (order_ == BitOrder::packed ? 8 : 1);
    const ByteView items = array_.take(count);
    // One code of 8 rows has the shape of 8 packed codes. Only the values tell them apart.
    const bool packed = order_ == BitOrder::packed ||
                        (holds_bytes() && count == array_.size() &&
                         fits_packed(array_.shape(), shape()) && std::ranges::max(items) > 1);
    if (packed) {
      for (const std::uint8_t byte : items) {
        append_top_first(bits, byte, 8);
      }
      return true;
    }
    SecretBytes plane = checked_bits(items);
    if (order_ == BitOrder::wavelet_major) {
      plane = from_wavelet_major(plane, shape());
    }
    bits.resize(bits.size() + count);
    std::ranges::copy_backward(plane, bits.end());
    return true;
  }

  SecretBytes checked_bits(ByteView items) {
    const Element& element = array_.element();
    SecretBytes plane(shape().bits());
    ++planes_;
    if (element.size == 1 && std::ranges::max(items) <= 1) {
      std::ranges::copy(items, plane.begin());
      return plane;
    }
    for (std::size_t index = 0; index < plane.size(); ++index) {
      const double value = element.real(&items[index * element.size]);
      if (value * (value - 1) != 0) {
        throw bad_input("{}: template {}, bit {}: {} is neither 0 nor 1", name(), planes_,
                        index + 1, value);
      }
      plane[index] = static_cast<std::uint8_t>(value);
    }
    return plane;
  }

  Array array_;
  BitOrder order_;
  std::size_t planes_ = 0;
};

}  // namespace

std::optional<SecretBytes> BitPlanes::next() {
  const std::size_t size = shape_.bits();
  if (pending_.size() - used_ < size) {
    pending_.erase(pending_.begin(), pending_.begin() + static_cast<std::ptrdiff_t>(used_));
    used_ = 0;
    while (pending_.size() < size && append_more(pending_)) {
    }
  }
  if (pending_.empty()) {
    return std::nullopt;
  }
  if (pending_.size() < size) {
    throw wrong_layout(fmt::format("ends with a code of {} bits", pending_.size()), shape_)
        .at(name_);
  }
  SecretBytes plane(size);
  std::copy_n(&pending_[std::exchange(used_, used_ + size)], size, plane.data());
  return plane;
}

std::optional<BitOrder> bit_order(const Dimensions& dimensions, IrisShape shape) {
  const auto [rows, columns, cell_bits] = shape;
  for (const Dimensions& tail : {Dimensions{shape.bits()}, Dimensions{rows, columns * cell_bits},
                                 Dimensions{rows, columns, cell_bits}}) {
    if (is_one_or_many(dimensions, tail)) {
      return BitOrder::row_major;
    }
  }
  if (cell_bits % 2 == 0 && is_one_or_many(dimensions, {rows, columns, cell_bits / 2, 2})) {
    return BitOrder::row_major;
  }
  if (cell_bits % 2 == 0 && is_one_or_many(dimensions, {cell_bits / 2, rows, columns, 2})) {
    return BitOrder::wavelet_major;
  }
  return fits_packed(dimensions, shape) ? std::optional(BitOrder::packed) : std::nullopt;
}

// open-iris keeps an array of rows x columns x 2 for each wavelet, and interleaves them by cell.
SecretBytes from_wavelet_major(const SecretBytes& bits, IrisShape shape) {
  const std::size_t cells = shape.rows * shape.columns;
  SecretBytes ordered(bits.size());
  for (std::size_t wavelet = 0; wavelet < shape.cell_bits / 2; ++wavelet) {
    for (std::size_t cell = 0; cell < cells; ++cell) {
      std::copy_n(&bits[2 * (wavelet * cells + cell)], 2,
                  &ordered[cell * shape.cell_bits + 2 * wavelet]);
    }
  }
  return ordered;
}

void append_top_first(SecretBytes& bits, unsigned value, int count) {
  for (int bit = count - 1; bit >= 0; --bit) {
    bits.push_back(value >> bit & 1);
  }
}

Error wrong_layout(std::string_view found, IrisShape shape) {
  return bad_input("{}, but the layout is {}x{}x{}, which is {} bits", found, shape.rows,
                   shape.columns, shape.cell_bits, shape.bits())
      .with_hint("the --layout given to `setup` or `calibrate` must be that of the encoder");
}

std::unique_ptr<BitPlanes> array_planes(Array array, IrisShape shape) {
  return std::make_unique<ArrayPlanes>(std::move(array), shape);
}

}  // namespace fetool::input
