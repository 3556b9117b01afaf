#include "cli/input/image/image_reader.hpp"

#include "cli/input/image/decoders.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace fetool::input {
namespace {

enum class ImageFormat { unknown, netpbm, png, jpeg };

constexpr std::size_t largest_compressed_file = 64'000'000;

ImageFormat image_format_of(Source& source) {
  const std::string_view start = text_of(source.peek(8));
  if (start == "\x89PNG\r\n\x1a\n") {
    return ImageFormat::png;
  }
  if (start.starts_with("\xff\xd8\xff")) {
    return ImageFormat::jpeg;
  }
  const bool is_netpbm =
      start.find_first_of("2356") == 1 && start[0] == 'P' && start.find_first_of(" \t\r\n#") == 2;
  return is_netpbm ? ImageFormat::netpbm : ImageFormat::unknown;
}

ByteView compressed_file(Source& source) {
  if (source.size().value_or(0) <= largest_compressed_file) {
    const ByteView file = source.take(largest_compressed_file + 1);
    if (file.size() <= largest_compressed_file) {
      return file;
    }
  }
  throw bad_input("{}: the file is larger than {}", source.name(),
                  human_size(largest_compressed_file))
      .with_hint("crop the image to the aligned face");
}

std::vector<GreyImage> read_netpbm_images(Source& source, std::size_t side) {
  std::vector<GreyImage> images;
  while (!source.at_end()) {
    if (image_format_of(source) != ImageFormat::netpbm) {
      throw bad_input("{}: byte {}: damaged: there is more here than the header announced",
                      source.name(), source.position());
    }
    const std::string place = images.empty()
                                  ? source.name()
                                  : fmt::format("{}: image {}", source.name(), images.size() + 1);
    images.push_back({at_place(place, [&] { return decode_netpbm(source, side); }), place});
  }
  return images;
}

}  // namespace

bool looks_like_image(ByteView start) {
  Source source = Source::from_memory(start, "");
  return image_format_of(source) != ImageFormat::unknown;
}

void refuse_second_image(ByteView rest) {
  if (looks_like_image(rest)) {
    throw bad_input("another image follows the first").with_hint("name each file on its own");
  }
}

std::vector<GreyImage> read_images(Source& source, std::size_t side) {
  const ImageFormat format = image_format_of(source);
  if (format == ImageFormat::unknown) {
    throw bad_input("{}: {}", source.name(), source.at_end() ? "is empty" : "is not an image")
        .with_hint("a face is a PGM, PNG or JPEG file");
  }
  if (format == ImageFormat::netpbm) {
    return read_netpbm_images(source, side);
  }
  const ByteView file = compressed_file(source);
  const auto decode = format == ImageFormat::png ? decode_png : decode_jpeg;
  return {{at_place(source.name(), [&] { return decode(file, side); }), source.name()}};
}

}  // namespace fetool::input
