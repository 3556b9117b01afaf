#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/input/array.hpp"
#include "core/input/iris_reader.hpp"
#include "core/input/text_stream.hpp"

// The many ways to write down the bits of a code or a mask. Bits come out a byte each.
namespace fetool::input {

// Codes, or masks, one after another.
class BitPlanes {
 public:
  BitPlanes(std::string name, IrisShape shape) : name_(std::move(name)), shape_(shape) {}
  virtual ~BitPlanes() = default;

  const std::string& name() const { return name_; }
  std::optional<SecretBytes> next();

 protected:
  IrisShape shape() const { return shape_; }
  // False at the end.
  virtual bool append_more(SecretBytes& bits) = 0;

 private:
  std::string name_;
  IrisShape shape_;
  SecretBytes pending_;
  std::size_t used_ = 0;
};

std::unique_ptr<BitPlanes> array_planes(Array array, IrisShape shape);
std::unique_ptr<BitPlanes> text_planes(TextStream text, IrisShape shape);

// One code in a string of 0 and 1, hex or base64, or in nested lists. Errors name no place.
SecretBytes bits_of_string(std::string_view text, IrisShape shape);
SecretBytes bits_of_lists(std::string_view text, IrisShape shape);

// For the readers above.
enum class BitOrder { row_major, wavelet_major, packed };
// How an array of these dimensions holds one code or several; nothing if it does not.
std::optional<BitOrder> bit_order(const std::vector<std::size_t>& dimensions, IrisShape shape);
SecretBytes from_wavelet_major(const SecretBytes& bits, IrisShape shape);
void append_top_first(SecretBytes& bits, unsigned value, int count);
// "<found>, but the layout ... has ... bits"
Error wrong_layout(std::string_view found, IrisShape shape);

}  // namespace fetool::input
