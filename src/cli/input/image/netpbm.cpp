#include "cli/input/image/canvas.hpp"
#include "cli/input/image/decoders.hpp"
#include "core/base/error.hpp"

namespace fetool::input {
namespace {

constexpr std::size_t longest_gap = 65536;

Error cut_short() {
  return bad_input("damaged: the image is cut short");
}

bool is_netpbm_space(std::uint8_t byte) {
  return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

enum class Gap { spaces_and_comments, one_comment };

void skip_gap(Source& source, Gap gap = Gap::spaces_and_comments) {
  bool in_comment = false;
  for (std::size_t skipped = 0; !source.at_end(); ++skipped) {
    const std::uint8_t byte = source.peek(1)[0];
    in_comment = byte == '#' || (in_comment && byte != '\n' && byte != '\r');
    if (!in_comment && (gap == Gap::one_comment || !is_netpbm_space(byte))) {
      return;
    }
    if (skipped == longest_gap) {
      throw bad_input("damaged: over {} bytes of comments and spaces in a row", longest_gap);
    }
    source.skip(1);
  }
}

std::uint64_t read_decimal(Source& source, std::uint64_t most) {
  skip_gap(source);
  constexpr std::size_t most_digits = 18;
  const ByteView ahead = source.peek(most_digits + 1);
  if (ahead.empty()) {
    throw cut_short();
  }
  std::uint64_t value = 0;
  std::size_t digits = 0;
  for (; digits < ahead.size() && ahead[digits] >= '0' && ahead[digits] <= '9'; ++digits) {
    value = 10 * value + (ahead[digits] - '0');
  }
  if (digits == 0 || digits > most_digits || value > most) {
    throw bad_input("byte {}: damaged: expected a number up to {}", source.position(), most);
  }
  source.skip(digits);
  return value;
}

void read_text_row(Source& source, PixelFormat format, std::span<std::uint8_t> row) {
  for (std::size_t at = 0; at < row.size(); at += format.sample_bytes()) {
    const std::uint64_t sample = read_decimal(source, format.white);
    row[at] = static_cast<std::uint8_t>(sample >> 8);
    row[at + format.sample_bytes() - 1] = static_cast<std::uint8_t>(sample);
  }
}

// Spare bytes after binary pixels mean that others came in earlier and moved the picture: a longer
// header, or Windows line ends. They may look like spaces, so only a last line end is let pass.
void skip_line_end(Source& source) {
  const std::string_view ahead = text_of(source.peek(2));
  if (ahead == "\r\n" || ahead.starts_with('\n')) {
    source.skip(ahead.find('\n') + 1);
  }
}

}  // namespace

SecretBuffer<double> decode_netpbm(Source& source, std::size_t side) {
  const std::uint8_t kind = source.take(2)[1];
  const std::string_view first_gap = text_of(source.peek(2));
  const bool lines_end_in_return = first_gap.starts_with('\r') && first_gap != "\r\n";
  const bool is_text = kind == '2' || kind == '3';
  const std::uint64_t width = read_decimal(source, UINT32_MAX);
  const std::uint64_t height = read_decimal(source, UINT32_MAX);
  const PixelFormat format{kind == '3' || kind == '6' ? 3U : 1U,
                           static_cast<std::uint32_t>(read_decimal(source, UINT16_MAX))};
  Canvas canvas(width, height, format, side);
  skip_gap(source, Gap::one_comment);
  if (source.at_end()) {
    throw cut_short();
  }
  // The format allows one byte here, but Windows writes two.
  if (!lines_end_in_return && text_of(source.peek(2)) == "\r\n") {
    source.skip(1);
  }
  if (format.white == 0 || !is_netpbm_space(source.take(1)[0])) {
    throw bad_input("damaged: the header does not end with the value of white");
  }
  SecretBytes text_row(canvas.row_bytes());
  for (std::uint64_t y = 0; y < height; ++y) {
    if (is_text) {
      read_text_row(source, format, text_row);
    }
    const ByteView row = is_text ? ByteView(text_row) : source.take(canvas.row_bytes());
    if (row.size() < canvas.row_bytes()) {
      throw cut_short();
    }
    canvas.add_row(row);
  }
  if (is_text) {
    skip_gap(source);
  } else {
    skip_line_end(source);
  }
  return canvas.finish();
}

}  // namespace fetool::input
