#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/base/error.hpp"
#include "core/biometrics/ltp/features.hpp"

namespace fetool::ltp {
namespace {

using Plane = SecretBuffer<double>;

std::size_t clamp_to_side(std::ptrdiff_t coordinate) {
  return static_cast<std::size_t>(std::clamp<std::ptrdiff_t>(coordinate, 0, side - 1));
}

// Blurs each row, with its ends repeated, and writes it as a column.
Plane blur_and_transpose(const Plane& image, const std::vector<double>& taps) {
  const auto reach = static_cast<std::ptrdiff_t>(taps.size() / 2);
  Plane padded(side + taps.size());
  Plane blurred(pixels);
  for (std::size_t y = 0; y < side; ++y) {
    for (std::size_t x = 0; x < padded.size(); ++x) {
      padded[x] = image[y * side + clamp_to_side(static_cast<std::ptrdiff_t>(x) - reach)];
    }
    for (std::size_t x = 0; x < side; ++x) {
      blurred[x * side + y] = std::inner_product(taps.begin(), taps.end(), &padded[x], 0.0);
    }
  }
  return blurred;
}

Plane blur(const Plane& image, int sigma) {
  std::vector<double> taps;
  for (int offset = -4 * sigma; offset <= 4 * sigma; ++offset) {
    taps.push_back(std::exp(-0.5 * offset * offset / (sigma * sigma)));
  }
  const double total = std::accumulate(taps.begin(), taps.end(), 0.0);
  for (double& tap : taps) {
    tap /= total;
  }
  return blur_and_transpose(blur_and_transpose(image, taps), taps);
}

// Divides by mean(min(cap, |I|)^0.1)^10.
void equalise(Plane& image, double cap) {
  double sum = 0;
  for (const double value : image) {
    sum += std::pow(std::min(cap, std::abs(value)), 0.1);
  }
  const double scale = std::pow(sum / pixels, -10);
  for (double& value : image) {
    value *= scale;
  }
}

// Takes out the lighting: gamma correction, a difference of Gaussians, and contrast equalisation.
Plane normalise(const GreyImage& face) {
  Plane image(pixels);
  std::ranges::transform(face.shades, image.begin(),
                         [](double shade) { return std::pow(shade, 0.2); });
  const Plane fine = blur(image, 1);
  const Plane coarse = blur(image, 2);
  std::ranges::transform(fine, coarse, image.begin(), std::minus());
  constexpr double cap = 10;
  equalise(image, INFINITY);
  equalise(image, cap);
  for (double& value : image) {
    value = cap * std::tanh(value / cap);
  }
  return image;
}

// Samples the image at a fixed offset from a pixel, bilinearly and with its edges repeated.
class Neighbour {
 public:
  explicit Neighbour(unsigned direction) {
    const double angle = std::numbers::pi * direction / 4;
    const double dx = -2 * std::sin(angle);
    const double dy = 2 * std::cos(angle);
    left_ = static_cast<std::ptrdiff_t>(std::floor(dx));
    top_ = static_cast<std::ptrdiff_t>(std::floor(dy));
    across_ = dx - std::floor(dx);
    down_ = dy - std::floor(dy);
  }

  double sample(const Plane& image, std::size_t pixel) const {
    const std::ptrdiff_t x = static_cast<std::ptrdiff_t>(pixel % side) + left_;
    const std::ptrdiff_t y = static_cast<std::ptrdiff_t>(pixel / side) + top_;
    const auto along = [&](std::ptrdiff_t row) {
      const double* line = &image[clamp_to_side(row) * side];
      return line[clamp_to_side(x)] * (1 - across_) + line[clamp_to_side(x + 1)] * across_;
    };
    return along(y) * (1 - down_) + along(y + 1) * down_;
  }

 private:
  std::ptrdiff_t left_;
  std::ptrdiff_t top_;
  double across_;
  double down_;
};

// The 58 codes with at most two changes around the circle are slices 1 to 58, and the rest are 0.
SecretBytes slices_of(const SecretBytes& codes) {
  SecretBytes found(probe_size, 0);
  std::uint8_t slice = 0;
  for (unsigned value = 0; value < 256; ++value) {
    const auto code = static_cast<std::uint8_t>(value);
    if (std::popcount(static_cast<std::uint8_t>(code ^ std::rotl(code, 1))) <= 2) {
      ++slice;
      const std::uint8_t* __restrict from = codes.data();
      std::uint8_t* __restrict to = found.data();
      for (std::size_t at = 0; at < probe_size; ++at) {
        to[at] |= static_cast<std::uint8_t>(slice * static_cast<unsigned>(from[at] == code));
      }
    }
  }
  return found;
}

// Stripes, ramps and the like crowd into a few slices, which every reference fills, and so would
// match everyone. Faces use all the slices or nearly, and put under a quarter in any one.
bool is_varied(const SecretBytes& found) {
  constexpr std::size_t fewest_slices = 100;
  constexpr std::size_t most_in_slice = probe_size * 35 / 100;
  std::size_t used = 0;
  std::size_t crowded = 0;
  for (std::size_t slice = 0; slice < slices; ++slice) {
    const std::uint8_t* half = &found[slice / (slices / 2) * pixels];
    const auto wanted = static_cast<std::uint8_t>(slice % (slices / 2));
    std::uint16_t count = 0;
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      count = static_cast<std::uint16_t>(count + static_cast<unsigned>(half[pixel] == wanted));
    }
    used += static_cast<std::size_t>(count > 0);
    crowded += static_cast<std::size_t>(count > most_in_slice);
  }
  return used >= fewest_slices && crowded == 0;
}

}  // namespace

Probe probe_of(const GreyImage& face) {
  // Equalising would blow rounding errors up into a pattern.
  const auto [darkest, lightest] = std::ranges::minmax(face.shades);
  if (lightest - darkest < 1e-6) {
    throw bad_input("{}: the image is all one shade, so it shows no face", face.place);
  }
  const Plane image = normalise(face);
  constexpr double tolerance = 0.1;
  SecretBytes codes(probe_size, 0);
  for (unsigned bit = 0; bit < 8; ++bit) {
    const Neighbour neighbour(bit);
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      const double step = neighbour.sample(image, pixel) - image[pixel];
      // Tan and Triggs have step <= -tolerance for the negative code. This is OpenIMAJ's rule.
      codes[pixel] |= static_cast<std::uint8_t>(static_cast<unsigned>(step >= tolerance) << bit);
      codes[pixels + pixel] |=
          static_cast<std::uint8_t>(static_cast<unsigned>(step <= tolerance) << bit);
    }
  }
  const SecretBytes found = slices_of(codes);
  if (!is_varied(found)) {
    throw bad_input("{}: the image is too plain or regular to be a face", face.place);
  }
  Probe probe(probe_size);
  for (std::size_t at = 0; at < probe_size; ++at) {
    const std::size_t slice = found[at] + at / pixels * (slices / 2);
    probe[at] = static_cast<std::uint32_t>(slice * pixels + at % pixels);
  }
  return probe;
}

}  // namespace fetool::ltp
