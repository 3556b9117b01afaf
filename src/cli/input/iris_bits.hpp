#pragma once

#include "cli/input/array.hpp"
#include "cli/input/iris_reader.hpp"
#include "cli/input/table.hpp"

// The many ways to write down the bits of a code or a mask.
namespace fetool::input {

// Codes, or masks. They are held with eight bits in a byte, and given with one.
class BitPlanes {
 public:
  BitPlanes(Array& array, iris::Shape shape);
  // Lines of 0 and 1, hex or base64, which may wrap anywhere but at the end of a code.
  BitPlanes(Table& lines, iris::Shape shape);

  std::size_t size() const { return planes_.size(); }
  SecretBytes operator[](std::size_t index) const;

 private:
  iris::Shape shape_;
  std::vector<SecretBytes> planes_;
};

// One code in a string of 0 and 1, hex or base64, or in nested lists. Errors name no place.
SecretBytes bits_of_text(std::string_view text, iris::Shape shape);

}  // namespace fetool::input
