#include <algorithm>

#include <png.h>

#include "cli/input/image/canvas.hpp"
#include "cli/input/image/decoders.hpp"
#include "cli/input/image/guarded.hpp"

namespace fetool::input {
namespace {

class PngDecoder {
 public:
  explicit PngDecoder(ByteView file)
      : rest_(file),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning)),
        info_(png_create_info_struct(png_)) {}
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  SecretBuffer<double> decode(std::size_t side) {
    if (info_ == nullptr) {
      throw std::bad_alloc();
    }
    guard_.run([this] { read_header(); });
    const std::size_t height = png_get_image_height(png_, info_);
    // Expanding gives a palette three channels, and adds alpha where a colour is transparent.
    const unsigned type = png_get_color_type(png_, info_);
    const bool has_alpha =
        (type & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(png_, info_, PNG_INFO_tRNS) != 0;
    const PixelFormat format{((type & PNG_COLOR_MASK_COLOR) != 0 ? 3U : 1U) + (has_alpha ? 1U : 0U),
                             png_get_bit_depth(png_, info_) == 16 ? 65535U : 255U};
    Canvas canvas(png_get_image_width(png_, info_), height, format, side);

    int passes = 1;
    guard_.run([&] {
      png_set_expand(png_);
      passes = png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
      if (png_get_rowbytes(png_, info_) != canvas.row_bytes()) {
        png_error(png_, "unknown layout of pixels");
      }
    });
    // An interlaced image has no whole row until its last pass.
    const std::size_t kept_rows = passes > 1 ? height : 1;
    SecretBytes rows(kept_rows * canvas.row_bytes(), 0);
    for (int pass = 1; pass <= passes; ++pass) {
      for (std::size_t y = 0; y < height; ++y) {
        std::uint8_t* row = &rows[y % kept_rows * canvas.row_bytes()];
        guard_.run([&] { png_read_row(png_, row, nullptr); });
        if (pass == passes) {
          canvas.add_row({row, canvas.row_bytes()});
        }
      }
    }
    guard_.run([this] { png_read_end(png_, info_); });
    refuse_second_image(rest_);
    return canvas.finish(exif_orientation(exif()));
  }

 private:
  // The only chunk that is kept raw. libpng would drop one that starts as it does in a JPEG.
  ByteView exif() const {
    png_unknown_chunkp chunks = nullptr;
    if (png_get_unknown_chunks(png_, info_, &chunks) == 0) {
      return {};
    }
    const ByteView data(chunks->data, chunks->size);
    return text_of(data).starts_with(exif_prefix) ? data.subspan(exif_prefix.size()) : data;
  }

  void read_header() {
    png_set_read_fn(png_, this, on_read);
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // Canvas has the real limits.
    // Text and colour profiles are compressed, and so could take any time to read.
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_ALWAYS,
                                reinterpret_cast<png_const_bytep>("eXIf"), 1);
    png_set_crc_action(png_, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_read_info(png_, info_);
  }

  static void on_error(png_structp png, png_const_charp message) {
    static_cast<PngDecoder*>(png_get_error_ptr(png))->guard_.fail(message);
  }

  // Once it has the last row, libpng only warns of a wrong checksum or of more rows. Bytes after
  // the compressed stream are harmless.
  static void on_warning(png_structp png, png_const_charp message) {
    const std::string_view text = message;
    if (text.starts_with("IDAT: ") && !text.ends_with("Extra compressed data") &&
        !text.ends_with("Too many IDATs found")) {
      on_error(png, message);
    }
  }

  static void on_read(png_structp png, png_bytep into, std::size_t count) {
    ByteView& rest = static_cast<PngDecoder*>(png_get_io_ptr(png))->rest_;
    if (count > rest.size()) {
      png_error(png, "it is cut short");
    }
    std::copy_n(rest.begin(), count, into);
    rest = rest.subspan(count);
  }

  DecoderGuard guard_;
  ByteView rest_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

SecretBuffer<double> decode_png(ByteView file, std::size_t side) {
  return PngDecoder(file).decode(side);
}

}  // namespace fetool::input
