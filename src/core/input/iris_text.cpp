// Iris codes and masks as text: digits 0 and 1, hex or base64.

#include <algorithm>

#include <sodium.h>

#include "core/base/text.hpp"
#include "core/input/decimal.hpp"
#include "core/input/iris_bits.hpp"
#include "core/input/records.hpp"

namespace fetool::input {
namespace {

bool separates_bits(char letter) {
  return is_space(letter) || letter == ',' || letter == ';' || letter == '[' || letter == ']' ||
         letter == '"';
}

// Takes the next run of characters that are not separators; it is empty at the end.
std::string_view take_token(std::string_view& text) {
  const auto* const start = std::ranges::find_if_not(text, separates_bits);
  const std::string_view token(start, std::find_if(start, text.end(), separates_bits));
  text = {token.end(), text.end()};
  return token;
}

bool is_binary(std::string_view token) {
  return std::ranges::all_of(token, [](char letter) { return (letter | 1) == '1'; });
}

// Takes "0110", "1.0", "1.0e+00" and "True". False for anything else.
bool append_binary(SecretBytes& bits, std::string_view token) {
  if (is_binary(token)) {
    const std::size_t start = bits.size();
    bits.resize(start + token.size());
    std::ranges::transform(token, bits.data() + start, [](char letter) { return letter & 1; });
    return true;
  }
  const double value =
      token.find('.') != std::string_view::npos ? parse_real(token).value_or(-1) : -1;
  const std::string word = value < 0 ? folded(token.substr(0, 6)) : "";
  bits.push_back(value == 1 || word == "true" ? 1 : 0);
  return bits.back() == 1 || value == 0 || word == "false";
}

bool append_hex(SecretBytes& bits, std::string_view token) {
  token.remove_prefix(token.starts_with("0x") ? 2 : 0);
  SecretBytes bytes(token.size() / 2 + 1);
  std::size_t size = 0;
  if (sodium_hex2bin(bytes.data(), bytes.size(), token.data(), token.size(), ":", &size, nullptr) !=
      0) {
    return false;
  }
  for (const std::uint8_t byte : ByteView(bytes).first(size)) {
    append_top_first(bits, byte, 8);
  }
  return true;
}

bool append_base64(SecretBytes& bits, std::string_view text) {
  SecretBytes bytes(text.size() + 1);
  std::size_t size = 0;
  const auto decodes = [&](int variant) {
    // Some writers of JSON put a backslash before each slash.
    return sodium_base642bin(bytes.data(), bytes.size(), text.data(), text.size(), "\\ \n", &size,
                             nullptr, variant) == 0;
  };
  if (!decodes(sodium_base64_VARIANT_ORIGINAL) && !decodes(sodium_base64_VARIANT_URLSAFE) &&
      !decodes(sodium_base64_VARIANT_ORIGINAL_NO_PADDING)) {
    return false;
  }
  for (const std::uint8_t byte : ByteView(bytes).first(size)) {
    append_top_first(bits, byte, 8);
  }
  return true;
}

class TextPlanes final : public BitPlanes {
 public:
  TextPlanes(TextStream text, IrisShape shape)
      : BitPlanes(text.name(), shape), text_(std::move(text)), lines_(text_, undivided) {
    widen_for_sample(text_);
    const std::vector<Words> sample = sample_records(text_, undivided);
    SecretBytes bits;
    for (const Words& line : sample) {
      std::string_view rest = line.front();
      for (auto token = take_token(rest); !token.empty() && !hex_; token = take_token(rest)) {
        hex_ = !append_binary(bits, token) && token.size() % 2 == 0 && append_hex(bits, token);
      }
      // A mask of zeros has no telling digit, but its line has the length of a code in hex.
      hex_ |= &line == sample.data() && 4 * bits.size() == shape.bits() && shape.rows != 4 &&
              line.front().size() == bits.size();
    }
  }

 private:
  bool append_more(SecretBytes& bits) override {
    if (!lines_.next(line_)) {
      return false;
    }
    const std::size_t before = bits.size();
    std::string_view rest = line_.front();
    for (auto token = take_token(rest); !token.empty(); token = take_token(rest)) {
      if (!(hex_ ? append_hex(bits, token) : append_binary(bits, token))) {
        throw bad_input("{}: {} is not {}", text_.column_place(token), in_quotes(token),
                        hex_ ? "hex of whole bytes" : "made of 0 and 1");
      }
    }
    check_line(bits.size() - before, bits.size());
    return true;
  }

  // Lines may wrap anywhere, but one that is a bit short would shift all the codes after it.
  void check_line(std::size_t added, std::size_t pending) const {
    const auto [rows, columns, cell_bits] = shape();
    const bool transposed = !hex_ && added == rows && pending == added && rows > 1 &&
                            rows != columns * cell_bits && rows != cell_bits;
    if (transposed || pending > shape().bits()) {
      throw wrong_layout("has " + count_of(added, "bit"), shape())
          .at(text_.line_place(line_.front()));
    }
  }

  TextStream text_;
  Records lines_;
  Words line_;
  bool hex_ = false;
};

// The dimensions of nested lists that hold `count` values; none if they are ragged.
std::vector<std::size_t> dimensions_of_lists(std::string_view text, std::size_t count) {
  std::vector<std::size_t> lists;  // How many there are at each depth.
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
  std::vector<std::size_t> dimensions;
  for (std::size_t level = 1; level < lists.size(); ++level) {
    if (lists[level] % lists[level - 1] != 0) {
      return {};
    }
    dimensions.push_back(lists[level] / lists[level - 1]);
  }
  return dimensions;
}

}  // namespace

std::unique_ptr<BitPlanes> text_planes(TextStream text, IrisShape shape) {
  return std::make_unique<TextPlanes>(std::move(text), shape);
}

SecretBytes bits_of_string(std::string_view text, IrisShape shape) {
  text = trimmed(text);
  std::optional<std::size_t> found;
  for (const auto append : {append_binary, append_hex, append_base64}) {
    SecretBytes bits;
    // The three spellings of a code differ in length, so the layout tells which this is.
    if (append(bits, text)) {
      if (bits.size() == (append == append_binary ? shape.bits() : round_up(shape.bits(), 8))) {
        bits.resize(shape.bits());
        return bits;
      }
      found = found.value_or(bits.size());
    }
  }
  throw found ? wrong_layout("has " + count_of(*found, "bit"), shape)
              : bad_input("is not base64, hex, or a string of 0 and 1");
}

SecretBytes bits_of_lists(std::string_view text, IrisShape shape) {
  SecretBytes bits;
  std::string_view rest = text;
  for (auto token = take_token(rest); !token.empty(); token = take_token(rest)) {
    if (!append_binary(bits, token)) {
      throw bad_input("bit {}: {} is neither 0 nor 1", bits.size(), in_quotes(token));
    }
  }
  if (bits.size() != shape.bits()) {
    throw wrong_layout("has " + count_of(bits.size(), "bit"), shape);
  }
  const auto order = bit_order(dimensions_of_lists(text, bits.size()), shape);
  if (!order || order == BitOrder::packed) {
    throw wrong_layout("is nested in another shape", shape);
  }
  return order == BitOrder::wavelet_major ? from_wavelet_major(bits, shape) : bits;
}

}  // namespace fetool::input
