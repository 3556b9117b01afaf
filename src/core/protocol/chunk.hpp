#pragma once

#include "core/base/bytes.hpp"

namespace fetool {

// One chunk of a message, which is being written or read. One list of calls describes both: each
// takes its value from the variable, or puts it there.
class Chunk {
 public:
  explicit Chunk(ByteWriter& out) : out_(&out) {}
  explicit Chunk(ByteReader& in) : in_(&in) {}

  bool reading() const { return in_ != nullptr; }
  // Whether a chunk that is being read has more bytes.
  bool has_more() const { return reading() && !in_->at_end(); }
  // Unless it holds, a chunk that is being read is damaged.
  void require(bool condition, std::string_view cause) const {
    if (reading() && !condition) {
      in_->damaged(cause);
    }
  }

  // For a type that has a format of its own: write(ByteWriter&) or read(ByteReader&).
  template <class Write, class Read>
  Chunk& either(Write write, Read read) {
    if (reading()) {
      read(*in_);
    } else {
      write(*out_);
    }
    return *this;
  }

  template <class Number>
  Chunk& number(Number& value) {
    return either([&](ByteWriter& out) { out.number(value); },
                  [&](ByteReader& in) { value = in.number<Number>(); });
  }

  Chunk& text(std::string& value) {
    return either([&](ByteWriter& out) { out.text(value); },
                  [&](ByteReader& in) { value = in.text(); });
  }

  // An array of numbers, or a vector of `count` of them.
  template <class Array>
  Chunk& array(Array& values) {
    return either([&](ByteWriter& out) { out.raw(bytes_of(values)); },
                  [&](ByteReader& in) { in.fill(values); });
  }
  template <class Vector>
  Chunk& array(Vector& values, std::size_t count) {
    values.resize(count);
    return array(values);
  }

  // Bytes or text, to the end of the chunk.
  template <class Vector>
  Chunk& rest(Vector& bytes) {
    return either([&](ByteWriter& out) { out.raw(bytes_of(bytes)); },
                  [&](ByteReader& in) {
                    const ByteView all = in.rest();
                    bytes.assign(all.begin(), all.end());
                  });
  }

  // Items to the end of the chunk, each as fields(item) lists it.
  template <class Vector, class Fields>
  Chunk& each(Vector& items, Fields fields) {
    for (std::size_t i = 0; reading() ? has_more() : i < items.size(); ++i) {
      fields(reading() ? items.emplace_back() : items[i]);
    }
    return *this;
  }

 private:
  ByteWriter* out_ = nullptr;
  ByteReader* in_ = nullptr;
};

}  // namespace fetool
