#include <zlib.h>

#include "cli/input/image/image_reader.hpp"
#include "input/image/image_files.hpp"
#include "support/support.hpp"

namespace fetool::input {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;
using namespace std::string_literals;
using namespace test::picture;

std::vector<GreyImage> images_in(const std::string& file, std::size_t side = edge) {
  Source source = Source::from_memory(bytes_of(file), "face");
  return read_images(source, side);
}

SecretBuffer<double> shades_in(const std::string& file) {
  return images_in(file).at(0).shades;
}

// Puts a chunk before a PNG's last.
std::string with_chunk(std::string file, const std::string& name_and_data) {
  std::string chunk = "...." + name_and_data + "....";
  auto* const bytes = reinterpret_cast<png_bytep>(chunk.data());
  png_save_uint_32(bytes, static_cast<png_uint_32>(name_and_data.size() - 4));
  png_save_uint_32(bytes + chunk.size() - 4,
                   static_cast<png_uint_32>(crc32_z(0, bytes + 4, name_and_data.size())));
  return file.insert(file.size() - 12, chunk);
}

// A grey PNG with no IDAT yet, and a zlib stream of so many rows for it.
std::pair<std::string, std::string> png_in_parts(std::size_t height) {
  std::string file = png_of(raster(1), PNG_COLOR_TYPE_GRAY, 8);
  file.erase(33, file.size() - 33 - 12);
  const Bytes rows(height * (edge + 1), 1);
  Bytes stream(compressBound(rows.size()));
  uLongf size = stream.size();
  compress(stream.data(), &size, rows.data(), rows.size());
  return {file, std::string(text_of(stream).substr(0, size))};
}

TEST(Images, EveryLosslessFormGivesTheSameShades) {
  std::vector<double> expected;
  std::string as_text = "P2 # made by hand\r\n16\t16 255\r\n";
  for (std::size_t at = 0; at < edge * edge; ++at) {
    expected.push_back(shade_at(at % edge, at / edge) / 255.0);
    as_text += std::to_string(shade_at(at % edge, at / edge)) + "\r\n";
  }
  for (const std::string& file :
       {plain_pgm(), plain_pgm() + "\n", as_text, "P5\r\n16 16\r\n255\r\n" + raster(1),
        "P5 16 16 65535 " + raster(2), "P6\n#\n16 16\n255\n" + raster(3),
        png_of(raster(1), PNG_COLOR_TYPE_GRAY, 8), png_of(raster(1), PNG_COLOR_TYPE_PALETTE, 8),
        png_of(raster(1, 1, "\xff"), PNG_COLOR_TYPE_GRAY_ALPHA, 8),
        png_of(raster(3), PNG_COLOR_TYPE_RGB, 8, PNG_INTERLACE_ADAM7),
        png_of(raster(6, 1, "\xff\xff"), PNG_COLOR_TYPE_RGB_ALPHA, 16)}) {
    EXPECT_THAT(shades_in(file), Pointwise(::testing::Eq(), expected));
  }
  EXPECT_THAT(shades_in("P5 48 48 255\n" + raster(1, 3)), Pointwise(DoubleNear(1e-12), expected));
  EXPECT_THAT(shades_in(jpeg_of(raster(1), 1)), Pointwise(DoubleNear(0.005), expected));
  EXPECT_THAT(shades_in(jpeg_of(raster(3), 3)), Pointwise(DoubleNear(0.005), expected));
}

TEST(Images, ColoursAreWeightedAndEnlargingIsLinear) {
  EXPECT_NEAR(shades_in("P6 16 16 255\n" + raster(0, 1, "\xff\x00\x80"s))[0],
              0.299 + 0.114 * 128 / 255, 1e-12);
  const auto larger = images_in(plain_pgm(), 32).at(0).shades;
  EXPECT_NEAR(larger[0], 10 / 255.0, 1e-12);
  EXPECT_NEAR(larger[32 * 5 + 8], (10 + 11 * 3.75 + 4 * 2.25) / 255, 1e-12);
}

TEST(Images, ExifTurnsAPhotographUpright) {
  // Where the stored top-left and top-right corners belong, for each orientation.
  const std::array<std::array<std::size_t, 2>, 8> corners{
      {{0, 15}, {15, 0}, {255, 240}, {240, 255}, {0, 240}, {15, 255}, {255, 15}, {240, 0}}};
  for (char turn = 1; turn <= 8; ++turn) {
    for (const std::string& exif : {"MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0"s + turn + '\0',
                                    "MM\0*\0\0\0\x08\0\1\x01\x12\0\4\0\0\0\1\0\0\0"s + turn,
                                    "II*\0\x08\0\0\0\1\0\x12\x01\3\0\1\0\0\0"s + turn + '\0'}) {
      const std::string png = png_of(raster(1), PNG_COLOR_TYPE_GRAY, 8);
      for (const std::string& file :
           {jpeg_of(raster(1), 1, "Exif\0\0"s + exif), with_chunk(png, "eXIf" + exif),
            with_chunk(png, "eXIfExif\0\0"s + exif)}) {
        const auto shades = shades_in(file);
        EXPECT_NEAR(shades[corners.at(turn - 1)[0]], shade_at(0, 0) / 255.0, 0.005);
        EXPECT_NEAR(shades[corners.at(turn - 1)[1]], shade_at(15, 0) / 255.0, 0.005);
      }
    }
  }
}

TEST(Images, OneSpaceEndsAPgmHeader) {
  ASSERT_EQ(raster(1).front(), '\n');
  for (const char* header : {"P5\r16 16\r255\r", "P5 16 16 255# white\n", "P5 16 16 255#\r\n"}) {
    EXPECT_EQ(shades_in(header + raster(1) + "\n"), shades_in(plain_pgm())) << header;
  }
}

TEST(Images, SparePixelsAreRefusedThoughTheyLookLikeSpaces) {
  for (const char* last_pixels : {"  ", "\t\r", "#x", "\n\n"}) {
    const std::string pixels = raster(1).substr(0, edge * edge - 2) + last_pixels;
    test::expect_error(Failure::bad_input, "more here than the header announced",
                       [&] { images_in("P5 16 16 255  \n" + pixels); });
  }
}

TEST(Images, APngsPixelsAreCheckedToTheirEnd) {
  const auto [empty, stream] = png_in_parts(edge);
  const std::string without_sum = with_chunk(empty, "IDAT" + stream.substr(0, stream.size() - 4));
  EXPECT_EQ(shades_in(with_chunk(without_sum, "IDAT" + stream.substr(stream.size() - 4))),
            shades_in(with_chunk(empty, "IDAT" + stream + "spare")));
  for (const std::string& file : {with_chunk(without_sum, "IDAT????"),
                                  with_chunk(empty, "IDAT" + png_in_parts(edge + 1).second)}) {
    test::expect_error(Failure::bad_input, "IDAT: ", [&] { images_in(file); });
  }
}

TEST(Images, ABaselineJpegMayLeaveItsScanRangeZero) {
  const std::string file = jpeg_of(raster(1), 1);
  std::string from_phone = file;
  char& last_coefficient = from_phone[file.find("\xff\xda") + 8];
  ASSERT_EQ(last_coefficient, 63);
  last_coefficient = 0;
  EXPECT_EQ(shades_in(from_phone), shades_in(file));
}

TEST(Images, APgmFileMayHoldSeveral) {
  const auto images = images_in(plain_pgm() + plain_pgm());
  ASSERT_EQ(images.size(), 2);
  EXPECT_EQ(images[1].place, "face: image 2");
  EXPECT_EQ(images[1].shades, images[0].shades);
}

TEST(Images, AFileThatIsCutAnywhereIsRefused) {
  for (const std::string& file : {plain_pgm(), png_of(raster(1), PNG_COLOR_TYPE_GRAY, 8),
                                  jpeg_of(raster(1), 1), jpeg_of(raster(3), 3)}) {
    for (std::size_t size = 0; size < file.size(); ++size) {
      test::expect_error(Failure::bad_input, "face: ", [&] { images_in(file.substr(0, size)); });
    }
  }
}

TEST(Images, AnyChangeToAPngIsRefused) {
  const std::string file = png_of(raster(1), PNG_COLOR_TYPE_GRAY, 8);
  for (std::size_t at = 0; at < file.size(); ++at) {
    std::string changed = file;
    changed[at] ^= 0x10;
    test::expect_error(Failure::bad_input, "face: ", [&] { images_in(changed); });
  }
}

TEST(Images, FaultsAreNamed) {
  std::string huge_jpeg = jpeg_of(raster(1), 1);
  huge_jpeg.replace(huge_jpeg.find("\xff\xc0") + 5, 4, "\xea\x60\xea\x60");
  for (const auto& [file, message] : std::vector<std::pair<std::string, std::string>>{
           {"P5 4000000000 4000000000 255\n", "4000000000 x 4000000000 pixels"},
           {huge_jpeg, "60000 x 60000 pixels"},
           {"P5 0 16 255\n", "0 x 16 pixels"},
           {"P5 -16 16 255\n", "expected a number"},
           {"P5 16 16 0\n" + raster(1), "value of white"},
           {"P5 16 16 100\n" + raster(1), "brighter than white"},
           {jpeg_of(raster(1), 1) + plain_pgm(), "another image follows"},
           {png_of(raster(1), PNG_COLOR_TYPE_GRAY, 8) + huge_jpeg, "another image follows"},
           {plain_pgm() + "x", "more here than the header announced"},
           {"P5 #" + std::string(70000, 'x'), "comments"},
           {"1,2,3\n", "is not an image"},
           {"", "is empty"}}) {
    test::expect_error(Failure::bad_input, message, [&file = file] { images_in(file); });
  }
}

}  // namespace
}  // namespace fetool::input
