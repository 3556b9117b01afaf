#include "core/biometrics/iris.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace fetool::iris {
namespace {

constexpr std::int64_t most_code_bits = 65536;

std::optional<Shape> parse_shape(std::string_view text) {
  std::array<std::size_t, 3> sizes{};
  for (std::size_t& size : sizes) {
    const std::size_t end = &size == &sizes.back() ? text.size() : text.find('x');
    const auto value = parse_integer(text.substr(0, end));
    if (end == std::string_view::npos || !value || *value < 1 || *value > most_code_bits) {
      return std::nullopt;
    }
    size = static_cast<std::size_t>(*value);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return Shape{sizes[0], sizes[1], sizes[2]};
}

}  // namespace

Layout find_layout(std::string_view name) {
  const std::vector<Layout> known{{"daugman", {8, 128, 2}, false, 7, 0.32},
                                  {"open-iris", {16, 256, 4}, false, 15, 0.37},
                                  {"iris-mpc", {16, 200, 4}, false, 15, 0.345},
                                  {"masek", {20, 240, 2}, true, 8, 0.38}};
  std::vector<std::string> names;
  for (const Layout& layout : known) {
    if (layout.name == name) {
      return layout;
    }
    names.push_back(layout.name);
  }
  const auto shape = parse_shape(name);
  if (!shape) {
    names.emplace_back("ROWSxCOLUMNSxBITS");
    throw usage_error("no iris layout is called {}", in_quotes(name))
        .with_hint(suggest(name, names));
  }
  if (shape->bits() > most_code_bits) {
    throw usage_error("layout {} has {} bits; the most is {}", name, shape->bits(), most_code_bits);
  }
  return {std::string(name), *shape};
}

Template rotate(const Template& eye, Shape shape, std::int64_t shift) {
  const auto columns = static_cast<std::int64_t>(shape.columns);
  const std::size_t row_bits = shape.columns * shape.cell_bits;
  const std::size_t wrapped = ((shift % columns + columns) % columns) * shape.cell_bits;
  const auto roll = [&](const SecretBytes& bits) {
    SecretBytes rolled(bits.size());
    for (std::size_t start = 0; start < bits.size(); start += row_bits) {
      const std::uint8_t* row = bits.data() + start;
      std::rotate_copy(row, row + row_bits - wrapped, row + row_bits, rolled.data() + start);
    }
    return rolled;
  };
  return {roll(eye.code), roll(eye.mask)};
}

std::optional<double> least_distance(std::span<const Comparison> shifts, std::size_t min_bits) {
  std::optional<double> least;
  for (const auto& [differing, overlap] : shifts) {
    if (overlap > min_bits) {
      const double distance = static_cast<double>(differing) / static_cast<double>(overlap);
      least = std::min(distance, least.value_or(distance));
    }
  }
  return least;
}

bool is_match(std::span<const Comparison> shifts, std::size_t min_bits, double threshold,
              std::size_t full_bits) {
  return std::ranges::any_of(shifts, [&](const Comparison& shift) {
    const auto distance = least_distance({&shift, 1}, min_bits);
    if (!distance || *distance >= threshold) {
      return false;
    }
    if (shift.overlap >= full_bits) {
      return true;
    }
    const double share = static_cast<double>(shift.overlap) / static_cast<double>(full_bits);
    return (0.5 - *distance) * std::sqrt(share) > 0.5 - threshold;
  });
}

std::size_t default_min_bits(Shape shape) {
  return shape.bits() <= 2048 ? 512 : shape.bits() * 3 / 8;
}

bool can_match(const Template& eye, std::size_t min_bits) {
  return std::accumulate(eye.mask.begin(), eye.mask.end(), std::size_t{0}) > min_bits;
}

}  // namespace fetool::iris
