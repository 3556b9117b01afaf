#include "cli/input/iris_bits.hpp"

#include <algorithm>

#include <sodium.h>

#include "core/base/text.hpp"

namespace fetool::input {
namespace {

using Dimensions = std::vector<std::size_t>;

Error wrong_layout(std::string_view found, iris::Shape shape) {
  return bad_input("{}, but the layout is {}x{}x{}, which is {} bits", found, shape.rows,
                   shape.columns, shape.cell_bits, shape.bits())
      .with_hint("the --layout given to `setup` or `calibrate` must be that of the encoder");
}

// The top bit comes first.
void append_bits(SecretBytes& bits, ByteView bytes) {
  for (std::size_t index = 0; index < 8 * bytes.size(); ++index) {
    bits.push_back(bytes[index / 8] >> (7 - index % 8) & 1);
  }
}

SecretBytes packed_bits(ByteView bits) {
  SecretBytes bytes(divide_up(bits.size(), 8), 0);
  for (std::size_t index = 0; index < bits.size(); ++index) {
    bytes[index / 8] |= static_cast<std::uint8_t>(bits[index] << (7 - index % 8));
  }
  return bytes;
}

// Whether `dimensions` is one of the `tails`, or a count followed by it. Those of 1 do not matter.
bool is_one_or_many(Dimensions dimensions, std::vector<Dimensions> tails) {
  std::erase(dimensions, 1);
  return std::ranges::any_of(tails, [&](Dimensions& tail) {
    std::erase(tail, 1);
    const int counts = dimensions.size() > tail.size() ? 1 : 0;
    return std::equal(dimensions.begin() + counts, dimensions.end(), tail.begin(), tail.end());
  });
}

// Puts a code of these dimensions in the order row, column, bit; false if it has another shape.
// open-iris keeps an array of rows x columns x 2 for each wavelet, and interleaves them by cell.
bool put_in_order(SecretBytes& bits, const Dimensions& dimensions, iris::Shape shape) {
  const auto [rows, columns, depth] = shape;
  const std::size_t wavelets = depth % 2 == 0 ? depth / 2 : SIZE_MAX;
  if (is_one_or_many(dimensions, {{shape.bits()},
                                  {rows, columns * depth},
                                  {rows, columns, depth},
                                  {rows, columns, wavelets, 2}})) {
    return true;
  }
  if (!is_one_or_many(dimensions, {{wavelets, rows, columns, 2}})) {
    return false;
  }
  const SecretBytes planes = bits;
  for (std::size_t at = 0; at < bits.size(); ++at) {
    bits[at] = planes[2 * (at % depth / 2 * rows * columns + at / depth) + at % 2];
  }
  return true;
}

// Each appends bits, and gives false for text of another spelling.
// "0110", "1, 0", "[1.0e+00 0.0]" and "True".
bool append_digits(SecretBytes& bits, std::string_view text) {
  constexpr std::string_view separators = " \t\n,;[]\"";
  for (std::size_t at = text.find_first_not_of(separators); at != nowhere;) {
    const std::string_view word = text.substr(at, text.find_first_of(separators, at) - at);
    at = text.find_first_not_of(separators, at + word.size());
    if (std::ranges::all_of(word, [](char letter) { return (letter | 1) == '1'; })) {
      std::ranges::transform(word, std::back_inserter(bits),
                             [](char letter) { return letter & 1; });
      continue;
    }
    const double value = word.find('.') != nowhere ? parse_real(word).value_or(-1) : -1;
    const std::string truth = value < 0 && word.size() <= 5 ? folded(word) : "";
    if (value != 0 && value != 1 && truth != "true" && truth != "false") {
      return false;
    }
    bits.push_back(value == 1 || truth == "true" ? 1 : 0);
  }
  return true;
}

bool append_hex(SecretBytes& bits, std::string_view text) {
  Words words;
  split_list(lists_in(text).front(), words);
  SecretBytes bytes(text.size() + 1);
  return std::ranges::all_of(words, [&](std::string_view word) {
    word = unquoted(word).substr(unquoted(word).starts_with("0x") ? 2 : 0);
    std::size_t size = 0;
    const bool is_hex = sodium_hex2bin(bytes.data(), bytes.size(), word.data(), word.size(), ":",
                                       &size, nullptr) == 0;
    append_bits(bits, ByteView(bytes).first(size));
    return is_hex;
  });
}

bool append_base64(SecretBytes& bits, std::string_view text) {
  text = unquoted(text);
  SecretBytes bytes(text.size() + 1);
  std::size_t size = 0;
  const auto decodes = [&](int variant) {
    return sodium_base642bin(bytes.data(), bytes.size(), text.data(), text.size(), "\n", &size,
                             nullptr, variant) == 0;
  };
  const bool is_base64 =
      std::ranges::any_of(std::array{sodium_base64_VARIANT_ORIGINAL, sodium_base64_VARIANT_URLSAFE,
                                     sodium_base64_VARIANT_ORIGINAL_NO_PADDING,
                                     sodium_base64_VARIANT_URLSAFE_NO_PADDING},
                          decodes);
  append_bits(bits, ByteView(bytes).first(is_base64 ? size : 0));
  return is_base64;
}

struct Spelling {
  bool (*append)(SecretBytes&, std::string_view);
  std::string_view name;
  std::size_t unit;  // A code is padded to a multiple of this many bits.
};
constexpr std::array spellings{Spelling{append_digits, "made of 0 and 1", 1},
                               Spelling{append_hex, "hex of whole bytes", 8},
                               Spelling{append_base64, "base64", 8}};

// The spellings of a code differ in length, so the layout tells which a whole one is in. Otherwise
// this gives the first that can be read, or null.
const Spelling* spelling_of(std::string_view text, iris::Shape shape, SecretBytes& bits) {
  const Spelling* found = nullptr;
  for (const Spelling& spelling : spellings) {
    if (SecretBytes read;
        spelling.append(read, text) &&
        (found == nullptr || (read.size() == round_up(shape.bits(), spelling.unit) &&
                              bits.size() != round_up(shape.bits(), found->unit)))) {
      found = &spelling;
      bits = std::move(read);
    }
  }
  return found;
}

// The dimensions of nested lists that hold `count` values; none if they are ragged.
Dimensions dimensions_of_lists(std::string_view text, std::size_t count) {
  Dimensions lists;  // How many there are at each depth.
  std::size_t depth = 0;
  for (const char letter : text) {
    if (letter == '[') {
      lists.resize(std::max(lists.size(), depth + 1));
      ++lists[depth++];
    } else if (letter == ']' && depth > 0) {
      --depth;
    }
  }
  lists.push_back(count);
  Dimensions dimensions;
  for (std::size_t level = 1; level < lists.size(); ++level) {
    dimensions.push_back(lists[level] % lists[level - 1] == 0 ? lists[level] / lists[level - 1]
                                                              : 0);
  }
  return dimensions;
}

}  // namespace

SecretBytes bits_of_text(std::string_view text, iris::Shape shape) {
  SecretBytes bits;
  const Spelling* const spelling = spelling_of(trimmed(text), shape, bits);
  if (spelling == nullptr) {
    throw bad_input("is not base64, hex, or made of 0 and 1");
  }
  if (bits.size() != round_up(shape.bits(), spelling->unit)) {
    throw wrong_layout("has " + count_of(bits.size(), "bit"), shape);
  }
  bits.resize(shape.bits());
  if (text.starts_with('[') && !put_in_order(bits, dimensions_of_lists(text, bits.size()), shape)) {
    throw wrong_layout("is nested in another shape", shape);
  }
  return bits;
}

BitPlanes::BitPlanes(Array& array, iris::Shape shape) : shape_(shape) {
  const Element& element = array.element;
  const std::size_t row_bits = shape.columns * shape.cell_bits;
  const bool may_be_packed =
      element.size == 1 && element.kind == Element::Kind::unsigned_integer &&
      shape.bits() % 8 == 0 &&
      is_one_or_many(array.shape, {{shape.bits() / 8},
                                   {shape.rows, row_bits % 8 == 0 ? row_bits / 8 : SIZE_MAX}});
  SecretBytes bits(shape.bits(), 0);
  const bool may_be_bits = put_in_order(bits, array.shape, shape);
  array.require_numbers();
  if (!may_be_packed && !may_be_bits) {
    throw wrong_layout("has the shape " + array.shape_text(), shape).at(array.place);
  }
  const std::size_t count = shape.bits() / (may_be_bits ? 1 : 8);
  for (std::size_t taken = 0; taken < array.size; taken += count) {
    const ByteView items = array.take(count);
    // One code of 8 rows has the shape of 8 packed codes. Only the values tell them apart.
    if (!may_be_bits || (may_be_packed && count == array.size && std::ranges::max(items) > 1)) {
      for (std::size_t at = 0; at < count; at += shape.bits() / 8) {
        planes_.emplace_back(&items[at], &items[at] + shape.bits() / 8);
      }
      continue;
    }
    for (std::size_t index = 0; index < count; ++index) {
      const double value =
          element.size == 1 ? items[index] : element.real(&items[index * element.size]);
      if (value * (value - 1) != 0) {
        throw bad_input("{}: template {}, bit {}: {} is neither 0 nor 1", array.place, size() + 1,
                        index + 1, value);
      }
      bits[index] = static_cast<std::uint8_t>(value);
    }
    put_in_order(bits, array.shape, shape);
    planes_.push_back(packed_bits(bits));
  }
}

BitPlanes::BitPlanes(Table& lines, iris::Shape shape) : shape_(shape) {
  const auto [rows, columns, cell_bits] = shape;
  lines.divide_most_lines("");
  // Zeros in hex are digits too, but so is a row of a code with four.
  const Spelling* spelling = spellings.data();
  SecretBytes bits;
  for (const Words& line : lines.rows) {
    const bool is_ambiguous =
        line[0].find_first_not_of(rows == 4 ? "01" : "1") == nowhere ||
        (line[0].find_first_not_of("01") == nowhere && line[0].find('1') != nowhere);
    const Spelling* const found = is_ambiguous ? nullptr : spelling_of(line[0], shape, bits);
    spelling = found != nullptr ? std::max(spelling, found) : spelling;
  }
  const std::size_t whole = round_up(shape.bits(), spelling->unit);
  bits.clear();
  for (lines.start_at(0, false); lines.next();) {
    const std::size_t before = bits.size();
    if (!spelling->append(bits, lines.cells[0])) {
      throw bad_input("{}: is not {}", lines.place(), spelling->name);
    }
    // A line that is a bit short would shift all the codes after it.
    const bool transposed = spelling->unit == 1 && before == 0 && bits.size() == rows && rows > 1 &&
                            rows != columns * cell_bits && rows != cell_bits;
    if (transposed || bits.size() > whole) {
      throw wrong_layout("has " + count_of(bits.size() - before, "bit"), shape).at(lines.place());
    }
    if (bits.size() == whole) {
      planes_.push_back(packed_bits(bits));
      bits.clear();
    }
  }
  if (!bits.empty()) {
    throw wrong_layout(fmt::format("ends with a code of {} bits", bits.size()), shape)
        .at(lines.stream().name());
  }
}

SecretBytes BitPlanes::operator[](std::size_t index) const {
  SecretBytes bits;
  bits.reserve(8 * planes_[index].size());
  append_bits(bits, planes_[index]);
  bits.resize(shape_.bits());
  return bits;
}

}  // namespace fetool::input
