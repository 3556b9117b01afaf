#include <cstdio>
#include <optional>

#include <jerror.h>
#include <jpeglib.h>

#include "cli/input/image/canvas.hpp"
#include "cli/input/image/decoders.hpp"
#include "cli/input/image/guarded.hpp"

namespace fetool::input {
namespace {

class JpegDecoder {
 public:
  JpegDecoder() {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = on_error;
    errors_.emit_message = on_message;
    progress_.progress_monitor = on_progress;
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&jpeg_); }

  SecretBuffer<double> decode(ByteView file, std::size_t side) {
    guard_.run([&] {
      jpeg_create_decompress(&jpeg_);
      jpeg_.progress = &progress_;
      jpeg_mem_src(&jpeg_, file.data(), file.size());
      jpeg_save_markers(&jpeg_, JPEG_APP0 + 1, UINT16_MAX);
      jpeg_save_markers(&jpeg_, JPEG_APP0 + 2, 4);
      jpeg_read_header(&jpeg_, TRUE);
    });
    if (jpeg_.num_components == 4) {
      throw bad_input("the image is in CMYK").with_hint("save it as grey or RGB");
    }
    Canvas canvas(jpeg_.image_width, jpeg_.image_height, {1, 255}, side);
    const unsigned turn = exif_orientation(after_marker(exif_prefix).value_or(ByteView()));
    // Cameras append previews and depth maps, and say so with this marker.
    const bool has_extra_pictures = after_marker("MPF").has_value();
    jpeg_.out_color_space = JCS_GRAYSCALE;
    guard_.run([this] { jpeg_start_decompress(&jpeg_); });
    SecretBytes row(canvas.row_bytes());
    JSAMPROW into = row.data();
    while (jpeg_.output_scanline < jpeg_.output_height) {
      guard_.run([&] { jpeg_read_scanlines(&jpeg_, &into, 1); });
      canvas.add_row(row);
    }
    guard_.run([this] { jpeg_finish_decompress(&jpeg_); });
    if (!has_extra_pictures) {
      refuse_second_image({jpeg_.src->next_input_byte, jpeg_.src->bytes_in_buffer});
    }
    return canvas.finish(turn);
  }

 private:
  std::optional<ByteView> after_marker(std::string_view prefix) const {
    for (const auto* marker = jpeg_.marker_list; marker != nullptr; marker = marker->next) {
      const ByteView data(marker->data, marker->data_length);
      if (text_of(data).starts_with(prefix)) {
        return data.subspan(prefix.size());
      }
    }
    return std::nullopt;
  }

  static void on_error(j_common_ptr jpeg) {
    std::array<char, JMSG_LENGTH_MAX> message{};
    jpeg->err->format_message(jpeg, message.data());
    static_cast<JpegDecoder*>(jpeg->client_data)->guard_.fail(message.data());
  }

  // After a warning, libjpeg would go on and make up the pixels that are missing. These two are
  // only of fields that it does not need, and some phones' cameras cause the second.
  static void on_message(j_common_ptr jpeg, int level) {
    const int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL) {
      on_error(jpeg);
    }
  }

  // Each scan of a progressive file passes over the whole image, and takes only a few bytes.
  static void on_progress(j_common_ptr jpeg) {
    constexpr int most_scans = 64;
    auto* self = static_cast<JpegDecoder*>(jpeg->client_data);
    if (self->jpeg_.input_scan_number > most_scans) {
      self->guard_.fail("it has too many scans");
    }
  }

  DecoderGuard guard_;
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  jpeg_decompress_struct jpeg_{};
};

}  // namespace

SecretBuffer<double> decode_jpeg(ByteView file, std::size_t side) {
  return JpegDecoder().decode(file, side);
}

}  // namespace fetool::input
