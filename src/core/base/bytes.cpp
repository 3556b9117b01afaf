#include "core/base/bytes.hpp"

#include <algorithm>

#include "core/base/error.hpp"

namespace fetool {

std::span<std::uint8_t> ByteWriter::extend(std::size_t size) {
  const std::size_t start = bytes_.size();
  // By hand, since a vector that has its own allocator moves a byte at a time.
  if (size > bytes_.capacity() - start) {
    SecretBytes larger(start + std::max(size, start));
    std::ranges::copy(bytes_, larger.begin());
    bytes_.swap(larger);
  }
  bytes_.resize(start + size);
  return std::span(bytes_).subspan(start);
}

ByteWriter& ByteWriter::raw(ByteView bytes) {
  std::ranges::copy(bytes, extend(bytes.size()).begin());
  return *this;
}

ByteWriter& ByteWriter::sized(ByteView bytes) {
  return number<std::uint64_t>(bytes.size()).raw(bytes);
}

ByteView ByteReader::raw(std::size_t size) {
  if (size > rest_.size()) {
    damaged("a field is cut short");
  }
  const ByteView taken = rest_.first(size);
  rest_ = rest_.subspan(size);
  return taken;
}

void ByteReader::expect_end() const {
  if (!at_end()) {
    damaged("bytes are left after the last field");
  }
}

void ByteReader::damaged(std::string_view cause) const {
  throw bad_input("{}: damaged: {}", name_, cause);
}

}  // namespace fetool
