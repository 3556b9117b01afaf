#include "core/biometrics/ltp/features.hpp"

#include <cmath>
#include <cstring>

#include "cli/input/image/image_reader.hpp"
#include "support/support.hpp"

namespace fetool::ltp {
namespace {

GreyImage ripples(double phase) {
  GreyImage image{SecretBuffer<double>(pixels), "ripples"};
  for (std::size_t y = 0; y < side; ++y) {
    for (std::size_t x = 0; x < side; ++x) {
      const double distance = std::hypot(static_cast<double>(x) - 30, static_cast<double>(y) - 45);
      image.shades[y * side + x] =
          0.5 + 0.2 * std::sin(distance / 3 + phase) +
          0.2 * static_cast<double>((y * side + x) * (y * side + x) * 7919 % 101) / 101;
    }
  }
  return image;
}

Probe real_face(const std::string& folder, std::size_t row) {
  Source source = Source::open(
      fmt::format("{}/aligned80/s{:04}_{:02}.pgm", folder, row / 10 + 1, row % 10 + 1));
  return probe_of(input::read_images(source, side).at(0));
}

constexpr std::size_t npy_header = 128;

TEST(Ltp, MapsAgreeWithASearchForTheNearestPixel) {
  const Probe face = probe_of(ripples(0));
  const Reference reference = reference_of({&face, 1});
  std::vector<std::vector<int>> members(slices);
  for (const std::uint32_t position : face) {
    members.at(position / pixels).push_back(static_cast<int>(position % pixels));
  }
  for (std::size_t position = 0; position < reference_size; position += 13) {
    const auto pixel = static_cast<int>(position % pixels);
    int nearest = 1'000'000;
    for (const int other : members[position / pixels]) {
      const int dx = pixel % 80 - other % 80;
      const int dy = pixel / 80 - other / 80;
      nearest = std::min(nearest, dx * dx + dy * dy);
    }
    ASSERT_NEAR(reference[position], 10000 * std::exp(-nearest / 18.0), 0.502) << position;
  }
  EXPECT_EQ(score(reference, face), highest_score);
}

TEST(Ltp, SeveralFacesScoreTheMeanOfTheirScores) {
  const std::array faces{probe_of(ripples(0)), probe_of(ripples(2))};
  const Probe probe = probe_of(ripples(0.5));
  const auto score_with = [&](std::span<const Probe> chosen) {
    return static_cast<double>(score(reference_of(chosen), probe)) / unit;
  };
  const double near = score_with({faces.data(), 1});
  const double far = score_with({&faces[1], 1});
  EXPECT_GT(near, far + 200);
  EXPECT_NEAR(score_with(faces), (near + far) / 2, 1.3);
}

TEST(Ltp, AnImageOfOneShadeIsRefused) {
  for (const double shade : {0.0, 0.3, 1.0}) {
    test::expect_error(Failure::bad_input, "blank: the image is all one shade",
                       [&] { probe_of({SecretBuffer<double>(pixels, shade), "blank"}); });
  }
}

TEST(Ltp, PatternsThatWouldMatchEveryoneAreRefused) {
  for (std::size_t pattern = 0; pattern < 4; ++pattern) {
    GreyImage image{SecretBuffer<double>(pixels), "pattern"};
    for (std::size_t at = 0; at < pixels; ++at) {
      const std::size_t x = at % side;
      // Stripes, a checkerboard, a ramp, and grey with one pixel off.
      const std::array<std::size_t, 4> shades{x / 2 % 2 * 255, (x / 2 + at / side / 2) % 2 * 255,
                                              3 * x, at == 3240 ? 129U : 128U};
      image.shades[at] = static_cast<double>(shades.at(pattern)) / 255;
    }
    test::expect_error(Failure::bad_input, "too plain or regular", [&] { probe_of(image); });
  }
}

TEST(Ltp, AgreesWithOpenImaj) {
  const auto folder = test::real_data("face-images");
  if (!folder) {
    GTEST_SKIP() << "the face images are absent";
  }
  std::vector<Probe> faces(400);
  for (std::size_t row = 0; row < 400; ++row) {
    faces[row] = real_face(*folder, row);
  }
  const std::string their_slices = test::read_file(*folder + "/openimaj_slice_index.npy");
  std::size_t differing = 0;
  for (std::size_t at = 0; at < 20 * probe_size; ++at) {
    const std::size_t ours = faces[at / probe_size][at % probe_size] / pixels;
    differing += ours == static_cast<std::uint8_t>(their_slices.at(npy_header + at)) ? 0 : 1;
  }
  EXPECT_LT(differing, 20 * probe_size / 100);

  const std::string their_scores = test::read_file(*folder + "/openimaj_scores_gaussian.npy");
  double worst = 0;
  for (std::size_t person = 0; person < 40; ++person) {
    const Reference reference = reference_of({&faces[10 * person], 1});
    for (std::size_t row = 0; row < 400; ++row) {
      float theirs = 0;
      std::memcpy(&theirs, &their_scores.at(npy_header + 4 * (400 * person + row)), 4);
      const double ours = static_cast<double>(score(reference, faces[row])) / unit;
      worst = std::max(worst, std::abs(ours - theirs));
    }
  }
  EXPECT_LT(worst, 30);
  RecordProperty("worst", fmt::format("{} and {} slices", worst, differing));
}

}  // namespace
}  // namespace fetool::ltp
