// PGM, PPM, PNG and JPEG. Parts become the chunks of a PNG, with their checksums.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

#include <zlib.h>

#include "cli/input/image/image_reader.hpp"
#include "input/image/image_files.hpp"
#include "targets/harness.hpp"

namespace fetool::fuzz {
namespace {

std::string big_endian(std::size_t value) {
  const std::array<std::uint32_t, 1> swapped{__builtin_bswap32(static_cast<std::uint32_t>(value))};
  return std::string(text_of(bytes_of(swapped)));
}

std::string zlib_stream(std::string_view bytes) {
  uLongf size = compressBound(bytes.size());
  Bytes stream(size);
  compress2(stream.data(), &size, bytes_of(bytes).data(), bytes.size(), Z_NO_COMPRESSION);
  return std::string(text_of(ByteView(stream).first(size)));
}

// A part called "rows" is the image's data before compression.
std::string png_of_parts(const Case& input) {
  std::string file = "\x89PNG\r\n\x1a\n";
  for (const auto& [name, bytes] : input.parts) {
    std::string chunk = name == "rows" ? "IDAT" : name;
    chunk.resize(4, ' ');
    chunk += name == "rows" ? zlib_stream(bytes) : bytes;
    file += big_endian(chunk.size() - 4) + chunk +
            big_endian(crc32_z(0, bytes_of(chunk).data(), chunk.size()));
  }
  return file + input.file;
}

// The mean shade of a file that is one binary PGM image of single bytes, with the plainest header.
std::optional<double> plain_pgm_mean(const std::string& file) {
  std::istringstream text(file.substr(0, 32));
  std::string magic;
  std::size_t width = 0;
  std::size_t height = 0;
  text >> magic >> width >> height;
  const std::string header =
      "P5\n" + std::to_string(width) + " " + std::to_string(height) + "\n255\n";
  if (!file.starts_with(header) || std::min(width, height) < input::shortest_image_side ||
      std::max(width, height) > input::longest_image_side ||
      file.size() != header.size() + width * height) {
    return std::nullopt;
  }
  const ByteView pixels = bytes_of(file).subspan(header.size());
  return std::accumulate(pixels.begin(), pixels.end(), 0.0) / 255 /
         static_cast<double>(pixels.size());
}

bool run_images(const Case& input) {
  const std::string file = input.parts.empty() ? input.file : png_of_parts(input);
  const std::size_t side = input.number("side", 1, 40).value_or(5);
  double mean = 0;
  const Outcome outcome = outcome_from_any_source(file, {}, [&](Source& source, std::string& all) {
    const auto images = input::read_images(source, side);
    require(!images.empty() && input::looks_like_image(bytes_of(file)), "a file holds an image");
    for (const GreyImage& image : images) {
      const auto is_shade = [](double shade) { return shade >= 0 && shade <= 1 + 1e-9; };
      require(image.shades.size() == side * side && std::ranges::all_of(image.shades, is_shade),
              "an image is a square of shades from 0 to 1");
      all += text_of(bytes_of(image.shades));
      mean = std::accumulate(image.shades.begin(), image.shades.end(), 0.0) /
             static_cast<double>(side * side);
    }
  });
  const auto plain = side <= input::shortest_image_side ? plain_pgm_mean(file) : std::nullopt;
  require(!plain || (!outcome.error && std::abs(mean - *plain) < 1e-9),
          "shrinking keeps the mean shade");
  return !outcome.error;
}

std::vector<std::string> image_seeds() {
  using namespace test::picture;
  using namespace std::string_literals;
  const std::string big_exif = "MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0\6\0"s;
  const std::string little_exif = "II*\0\x08\0\0\0\1\0\x12\x01\3\0\1\0\0\0\3\0"s;
  const auto header = [](char depth, char type) {
    return "\n--part IHDR\n" + big_endian(edge) + big_endian(edge) + depth + type + "\0\0\0"s;
  };
  const auto rows = [](std::size_t bytes) {
    return "\n--part rows\n" + std::string(edge * (bytes + 1), '\1') + "\n--part IEND\n";
  };
  std::string as_text = "P2 # made by hand\r\n16\t16 999\r\n";
  for (std::size_t pixel = 0; pixel < edge * edge; ++pixel) {
    as_text += std::to_string(pixel % 11) + " ";
  }
  return {plain_pgm(),
          "--side=20\n" + plain_pgm() + plain_pgm(),
          as_text,
          "P5 16 16 65535\r\n" + raster(2),
          "P6\n#\n16 16\n255\n" + raster(3),
          png_of(raster(1), PNG_COLOR_TYPE_GRAY, 8),
          png_of(raster(3), PNG_COLOR_TYPE_RGB, 8, PNG_INTERLACE_ADAM7),
          header(1, 0) + "\n--part eXIf\n" + big_exif + rows(2),
          header(1, 3) + "\n--part PLTE\nabcdef\n--part tRNS\nx" + rows(2),
          header(16, 6) + "\n--part tEXt\nremark" + rows(8 * edge),
          jpeg_of(raster(1), 1, "Exif\0\0"s + little_exif),
          jpeg_of(raster(3), 3, "MPF") + plain_pgm()};
}

}  // namespace

Target images_target() {
  return {"images", run_images, image_seeds};
}

}  // namespace fetool::fuzz
