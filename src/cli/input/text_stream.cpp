#include "cli/input/text_stream.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include <iconv.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace fetool::input {

bool starts_as_utf16(std::string_view start) {
  return start.starts_with("\xfe\xff") ||
         (start.starts_with("\xff\xfe") && start.substr(2, 2) != std::string_view("\0\0", 2));
}

TextStream::TextStream(Source& source, const Options& options, std::size_t block)
    : source_(&source), block_(block) {
  const std::string_view start = text_of(source.peek(4));
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (starts_as_utf16(start)) {
    encoding_ = "UTF-16";
  } else if (!start.starts_with(byte_order_mark)) {
    encoding_ = options.text("encoding").value_or("");
  }
  if (!encoding_.empty()) {
    iconv_t converter = iconv_open("UTF-8", encoding_.c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
      throw usage_error("this system knows no encoding called {}", in_quotes(encoding_))
          .with_hint("`iconv --list` names the values of --encoding");
    }
    converter_ = std::shared_ptr<void>(converter, iconv_close);
  }
  extend();
  while (text().starts_with(byte_order_mark)) {
    start_ += byte_order_mark.size();
  }
}

bool TextStream::extend(std::size_t most) {
  if (complete_) {
    return false;
  }
  const std::size_t held = text().size();
  if (held >= most) {
    throw bad_input("{}: a record is longer than the limit of {} MiB", line_place(text()),
                    most >> 20)
        .with_hint("give each vector a line of its own, as in CSV or JSON Lines");
  }
  buffer_.erase(buffer_.begin(), buffer_.begin() + static_cast<std::ptrdiff_t>(start_));
  start_ = 0;
  const std::size_t goal = std::clamp(2 * held, block_, most);
  if (source_->peek(block_).size() == block_) {
    buffer_.reserve(goal + block_);
  }
  do {
    append_block();
  } while (!complete_ && buffer_.size() < goal);
  return true;
}

void TextStream::append_block() {
  const std::string_view block = text_of(source_->peek(block_));
  const std::size_t from = buffer_.size();
  complete_ = block.size() < block_;
  if (converter_) {
    append_converted(block, complete_);
  } else {
    buffer_.resize(from + block.size());
    std::ranges::copy(block, buffer_.data() + from);
    source_->skip(block.size());
  }
  unify_line_ends(from);
}

void TextStream::append_converted(std::string_view block, bool last) {
  const std::size_t from = buffer_.size();
  std::size_t unread = block.size();
  std::size_t room = 4 * (block.size() + 1);
  buffer_.resize(from + room);
  char* input = const_cast<char*>(block.data());  // iconv does not write to it.
  char* output = buffer_.data() + from;
  const bool stopped = unread > 0 && iconv(converter_.get(), &input, &unread, &output, &room) ==
                                         static_cast<std::size_t>(-1);
  const bool damaged = stopped && (errno == EILSEQ || last);
  if (last) {
    // Windows-1255 and Windows-1258 hold a letter back, in case an accent follows.
    iconv(converter_.get(), nullptr, nullptr, &output, &room);
  }
  buffer_.resize(buffer_.size() - room);
  if (damaged) {
    throw bad_input("{}: is not valid {} text", line_place(text().substr(text().size())),
                    encoding_);
  }
  source_->skip(block.size() - unread);
}

void TextStream::unify_line_ends(std::size_t from) {
  const std::string_view added(buffer_.data() + from, buffer_.size() - from);
  char* output = buffer_.data() + from;
  for (std::size_t at = 0; at < added.size();) {
    at += std::exchange(after_return_, false) && added[at] == '\n' ? 1 : 0;
    const std::size_t end = std::min(added.find('\r', at), added.size());
    std::memmove(output, added.data() + at, end - at);
    output += end - at;
    if (end < added.size()) {
      *output++ = '\n';
      after_return_ = true;
    }
    at = end + 1;
  }
  buffer_.resize(output - buffer_.data());
}

void TextStream::skip(std::size_t count) {
  position_ = locate(text().substr(count));
  position_.offset = 0;
  located_ = position_;
  start_ += count;
}

TextStream::Position TextStream::locate(std::string_view part) const {
  const auto offset = static_cast<std::size_t>(part.data() - text().data());
  if (offset < located_.offset) {
    located_ = position_;
  }
  std::string_view before = text().substr(located_.offset, offset - located_.offset);
  for (auto end = before.find('\n'); end != std::string_view::npos; end = before.find('\n')) {
    located_ = {located_.line + 1, 1};
    before.remove_prefix(end + 1);
  }
  located_.column += before.size();
  located_.offset = offset;
  return located_;
}

std::string TextStream::line_place(std::string_view part) const {
  return fmt::format("{}: line {}", name(), line_of(part));
}

std::string TextStream::column_place(std::string_view part) const {
  return fmt::format("{}, column {}", line_place(part), locate(part).column);
}

}  // namespace fetool::input
