#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/base/source.hpp"
#include "core/input/element.hpp"

namespace fetool::input {

// Gives the next `count` bytes, or fewer at the end. The view lasts until the next call.
using TakeBytes = std::function<ByteView(std::size_t count)>;

// A numpy array, read from front to back in C order, however it is stored.
class Array {
 public:
  // Reads the header. `name` is for messages: "x.npy", or "x.npz: array 'faces'".
  Array(TakeBytes take, std::string name);
  explicit Array(Source& source);

  const std::string& name() const { return name_; }
  const Element& element() const { return element_; }
  const std::vector<std::size_t>& shape() const { return shape_; }
  std::string shape_text() const;
  std::size_t size() const { return size_; }
  bool at_end() const { return taken_ == size_; }

  // The next `count` items, which last until the next call. Taking the last item checks that the
  // file ends there.
  ByteView take(std::size_t count);
  // The next item as an id: text, or a whole number.
  std::string take_id();

 private:
  void parse_header(std::string_view header);
  ByteView take_stored(std::size_t count);
  ByteView take_transposed(std::size_t count);

  TakeBytes take_;
  std::string name_;
  Element element_;
  std::vector<std::size_t> shape_;
  std::size_t size_ = 1;
  std::size_t taken_ = 0;
  bool fortran_order_ = false;
  SecretBytes stored_;  // All of an array in Fortran order.
  SecretBytes items_;
};

}  // namespace fetool::input
