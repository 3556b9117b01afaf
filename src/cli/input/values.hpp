#pragma once

#include "cli/input/vector_reader.hpp"

namespace fetool::input {

// One vector as its file holds it, as words of text or items of an array, and its exact conversion.
class Values {
 public:
  Words words;
  NumberStyle style;
  std::optional<Element> element;
  ByteView items;
  std::function<std::string(std::size_t index)> place_of;
  Speller speller;

  std::size_t size() const { return element ? items.size() / element->size : words.size(); }
  // Keeps these values, in this order.
  void pick(const ColumnList& indices);
  // Views last until the next call.
  std::span<const double> reals();
  std::span<const std::int64_t> integers(const IntegerRange& range);

 private:
  const std::uint8_t* item(std::size_t index) const { return &items[index * element->size]; }
  std::string_view plain(std::size_t index);
  std::int64_t units(std::size_t index, const IntegerRange& range);
  bool quick_real(std::size_t index, double& value) const;
  bool quick_integer(std::size_t index, std::int64_t& value) const;
  bool quick_units(std::size_t index, double step, std::int64_t& units) const;

  SecretBuffer<Element::DecimalText> digits_{1};
  SecretBytes picked_;
  SecretBuffer<double> reals_;
  SecretBuffer<std::int64_t> integers_;
};

}  // namespace fetool::input
