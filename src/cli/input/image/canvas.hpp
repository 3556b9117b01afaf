#pragma once

#include <cstdint>
#include <vector>

#include "core/base/memory.hpp"

namespace fetool::input {

struct PixelFormat {
  std::size_t channels;  // Grey, grey and alpha, RGB, or RGB and alpha.
  std::uint32_t white;   // Above 255, a sample is two bytes, the high one first.

  std::size_t sample_bytes() const { return white > 255 ? 2 : 1; }
  std::size_t pixel_bytes() const { return channels * sample_bytes(); }
};

// Takes an image row by row and scales it as it comes, so that memory does not grow with its size.
class Canvas {
 public:
  // An image that is too large or too small is bad input.
  Canvas(std::uint64_t width, std::uint64_t height, PixelFormat format, std::size_t side);

  std::size_t row_bytes() const { return across_.size() * format_.pixel_bytes(); }
  void add_row(ByteView row);

  // `orientation` is as in Exif, from 1 (upright) to 8.
  SecretBuffer<double> finish(unsigned orientation = 1) const;

 private:
  // What one column or row of the image adds to one of the result.
  struct Share {
    std::size_t target;
    double weight;
  };
  using Shares = std::vector<std::vector<Share>>;

  static Shares shares_of(std::size_t length, std::size_t side);
  double shade_of(const std::uint8_t* pixel) const;

  PixelFormat format_;
  std::size_t side_;
  Shares across_;
  Shares down_;
  std::size_t rows_ = 0;
  SecretBuffer<double> line_;
  SecretBuffer<double> shades_;
};

// What comes before Exif data in a JPEG.
constexpr std::string_view exif_prefix{"Exif\0\0", 6};
// The orientation in Exif data, which starts with its byte order; 1 if it names none.
unsigned exif_orientation(ByteView exif);

}  // namespace fetool::input
