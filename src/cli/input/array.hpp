#pragma once

#include "cli/input/file_kind.hpp"
#include "cli/input/names.hpp"

namespace fetool::input {

// A binary array, read once from front to back in C order, however it is stored.
class Array {
 public:
  // Gives its bytes from the start, or from the end of its header.
  using Opener = std::function<std::shared_ptr<Source>()>;
  Array(std::string its_name, std::string its_place, Opener open)
      : name(std::move(its_name)), place(std::move(its_place)), open_(std::move(open)) {}

  void read_numpy_header();
  void set_shape(const Words& sizes);

  std::string shape_text() const;
  void require_numbers() const;
  // The next `count` items, which last until the next call. Taking the last item checks that the
  // file ends there.
  ByteView take(std::size_t count);
  // The next item as an id: text, or a whole number. Any other number gives nothing.
  std::string take_id();

  std::string name;   // In its archive.
  std::string place;  // "x.npy", or "x.npz: array 'faces'".
  Element element;
  std::vector<std::size_t> shape;
  std::size_t size = 1;
  std::optional<Error> fault;  // Why it cannot be read. It names no place.

 private:
  ByteView take_stored(std::size_t count);
  ByteView take_transposed(std::size_t count);

  Opener open_;
  std::shared_ptr<Source> source_;
  std::size_t header_bytes_ = 0;
  std::size_t taken_ = 0;
  bool fortran_order_ = false;
  SecretBytes stored_;  // All of an array in Fortran order.
  SecretBytes items_;
};

// Those of a .npy, .npz or safetensors file; at least one.
std::vector<Array> arrays_of(const Content& file);
// Bad input, with no place, if it is not there.
Array& array_called(std::vector<Array>& arrays, const std::string& name);

// Records whose cells are the items of arrays.
class ArrayLabels : public Records {
 public:
  ArrayLabels() : Records(Kind::arrays) {}
  // The cells will be of those arrays, other than the `chosen`, that have `count` items.
  void take_labels(std::vector<Array>& arrays, const std::vector<const Array*>& chosen,
                   std::size_t count);

  bool next() override;
  std::string place() const override { return fmt::format("{}: row {}", where, line); }
  std::string text(std::size_t column) const override;

  std::string where;
  std::size_t rows = SIZE_MAX;

 private:
  std::vector<Array*> labels_;
  Names texts_;
  bool is_first_ = true;
};

std::unique_ptr<Records> array_vectors(const Content& file, std::optional<std::size_t> length,
                                       const Options& options);

}  // namespace fetool::input
