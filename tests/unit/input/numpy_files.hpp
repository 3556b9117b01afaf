#pragma once

#include <optional>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <zlib.h>

#include "core/base/bytes.hpp"

// Writes small .npy, .npz, safetensors and gzip files.
namespace fetool::test {

template <class Item>
std::string raw(const std::vector<Item>& items) {
  return std::string(text_of(bytes_of(items)));
}

inline std::string npy(std::string_view type, std::string_view shape, std::string_view items,
                       bool fortran = false, char version = 1) {
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n",
                                         type, fortran ? "True" : "False", shape);
  const std::string length = raw<std::size_t>({header.size()}).substr(0, version == 1 ? 2 : 4);
  return std::string("\x93NUMPY") + version + '\0' + length + header + std::string(items);
}

// With gzip's header, unless `window_bits` says otherwise.
inline std::string compressed(std::string content, int window_bits = MAX_WBITS + 16) {
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, content.size()), 0);
  stream.next_in = reinterpret_cast<Bytef*>(content.data());
  stream.avail_in = static_cast<uInt>(content.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

// As numpy writes it, with ZIP64 fields.
inline std::string npz(const std::vector<std::pair<std::string, std::string>>& arrays,
                       bool deflated = false, std::string_view suffix = ".npy") {
  ByteWriter body;
  ByteWriter directory;
  const auto pad = [](ByteWriter& to, std::size_t size) { to.raw(Bytes(size, 0)); };
  for (const auto& [stem, content] : arrays) {
    const std::string name = stem + std::string(suffix);
    const std::string stored = deflated ? compressed(content, -MAX_WBITS) : content;
    ByteWriter common;
    pad(common, 4);
    pad(common.number<std::uint16_t>(deflated ? 8 : 0), 4);
    common.number(static_cast<std::uint32_t>(crc32_z(0, bytes_of(content).data(), content.size())));
    common.number(UINT32_MAX).number(UINT32_MAX).number(static_cast<std::uint16_t>(name.size()));
    common.number<std::uint16_t>(20);
    ByteWriter tail;
    tail.raw(bytes_of(name)).number<std::uint16_t>(1).number<std::uint16_t>(16);
    tail.number(content.size()).number(stored.size());
    pad(directory.raw(bytes_of(std::string_view("PK\1\2"))), 2);
    pad(directory.raw(common.view()), 10);
    directory.number(static_cast<std::uint32_t>(body.view().size())).raw(tail.view());
    body.raw(bytes_of(std::string_view("PK\3\4"))).raw(common.view()).raw(tail.view());
    body.raw(bytes_of(stored));
  }
  const auto start = static_cast<std::uint32_t>(body.view().size());
  const auto count = static_cast<std::uint16_t>(arrays.size());
  pad(body.raw(directory.view()).raw(bytes_of(std::string_view("PK\5\6"))), 4);
  body.number(count).number(count);
  pad(body.number(static_cast<std::uint32_t>(directory.view().size())).number(start), 2);
  return std::string(text_of(body.view()));
}

inline std::string safetensors(std::string_view header, std::string_view data) {
  return raw<std::uint64_t>({header.size()}).append(header).append(data);
}

}  // namespace fetool::test
