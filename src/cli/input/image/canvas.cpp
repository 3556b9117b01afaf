#include "cli/input/image/canvas.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include <libexif/exif-data.h>

#include "cli/input/image/image_reader.hpp"
#include "core/base/error.hpp"

namespace fetool::input {

Canvas::Canvas(std::uint64_t width, std::uint64_t height, PixelFormat format, std::size_t side)
    : format_(format), side_(side), line_(side), shades_(side * side, 0) {
  if (std::max(width, height) > longest_image_side ||
      std::min(width, height) < shortest_image_side) {
    throw bad_input("the image is {} x {} pixels, but each side must have {} to {}", width, height,
                    shortest_image_side, longest_image_side)
        .with_hint("crop it to the aligned face");
  }
  across_ = shares_of(width, side);
  down_ = shares_of(height, side);
}

// Shrinking takes the mean over the area that a new pixel covers, and enlarging interpolates
// linearly. Both are the overlap of a box with each old pixel.
Canvas::Shares Canvas::shares_of(std::size_t length, std::size_t side) {
  const double scale = static_cast<double>(length) / static_cast<double>(side);
  const double box = std::max(scale, 1.0);
  Shares shares(length);
  for (std::size_t target = 0; target < side; ++target) {
    const double centre = (static_cast<double>(target) + 0.5) * scale;
    const double start = std::clamp(centre - box / 2, 0.0, static_cast<double>(length) - box);
    for (auto from = static_cast<std::size_t>(start); from < length; ++from) {
      const auto edge = static_cast<double>(from);
      const double overlap = std::min(edge + 1, start + box) - std::max(edge, start);
      if (overlap <= 0) {
        break;
      }
      shares[from].push_back({target, overlap / box});
    }
  }
  return shares;
}

double Canvas::shade_of(const std::uint8_t* pixel) const {
  std::array<std::uint32_t, 4> samples{};
  for (std::size_t channel = 0; channel < format_.channels; ++channel) {
    samples[channel] =
        format_.white > 255 ? pixel[2 * channel] * 256U + pixel[2 * channel + 1] : pixel[channel];
    if (samples[channel] > format_.white) {
      throw bad_input("damaged: a pixel of {} is brighter than white, which is {}",
                      samples[channel], format_.white);
    }
  }
  // BT.601's weights, in whole numbers so that grey stored as colour stays exactly that grey.
  const std::uint32_t luma = format_.channels < 3
                                 ? 1000 * samples[0]
                                 : 299 * samples[0] + 587 * samples[1] + 114 * samples[2];
  const double shade = luma / (1000.0 * format_.white);
  // What is transparent shows as black.
  return format_.channels % 2 == 0
             ? shade * (samples[format_.channels - 1] / static_cast<double>(format_.white))
             : shade;
}

void Canvas::add_row(ByteView row) {
  std::ranges::fill(line_, 0);
  for (std::size_t x = 0; x < across_.size(); ++x) {
    const double shade = shade_of(&row[x * format_.pixel_bytes()]);
    for (const Share& share : across_[x]) {
      line_[share.target] += share.weight * shade;
    }
  }
  for (const Share& share : down_[rows_]) {
    for (std::size_t x = 0; x < side_; ++x) {
      shades_[share.target * side_ + x] += share.weight * line_[x];
    }
  }
  ++rows_;
}

SecretBuffer<double> Canvas::finish(unsigned orientation) const {
  const bool transposed = orientation >= 5;
  const bool mirrored = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool flipped = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  SecretBuffer<double> upright(shades_.size());
  for (std::size_t at = 0; at < upright.size(); ++at) {
    const std::size_t x = transposed ? at / side_ : at % side_;
    const std::size_t y = transposed ? at % side_ : at / side_;
    upright[at] = shades_[(flipped ? side_ - 1 - y : y) * side_ + (mirrored ? side_ - 1 - x : x)];
  }
  return upright;
}

unsigned exif_orientation(ByteView exif) {
  const std::unique_ptr<ExifData, void (*)(ExifData*)> data(exif_data_new(), exif_data_unref);
  if (!data) {
    throw std::bad_alloc();
  }
  // The zeros complete a last entry that ends with its value.
  const std::string marker = std::string(exif_prefix).append(text_of(exif)).append(8, '\0');
  exif_data_unset_option(data.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
  exif_data_load_data(data.get(), bytes_of(marker).data(), static_cast<unsigned>(marker.size()));
  const ExifEntry* const entry =
      exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->size < 2) {
    return 1;
  }
  // Exif asks for a SHORT, but some programs write a LONG.
  const ExifByteOrder order = exif_data_get_byte_order(data.get());
  const unsigned value = entry->format == EXIF_FORMAT_LONG ? exif_get_long(entry->data, order)
                                                           : exif_get_short(entry->data, order);
  return value >= 1 && value <= 8 ? value : 1;
}

}  // namespace fetool::input
