#include "core/protocols/iris/settings.hpp"

#include "core/protocol/login/server.hpp"
#include "core/schemes/rlwe/serial.hpp"

namespace fetool::iris {

// More would repeat a rotation, or not fit one ciphertext.
std::int64_t most_shifts(const Layout& layout) {
  return static_cast<std::int64_t>(std::min<std::size_t>(layout.shape.columns / 2, 1000));
}

// Releases up to 0.2.0 asked for an eighth of a long code by default, which is too little. Their
// sites hold people who show no more than that, so they keep it, under a stricter threshold.
bool is_former_default(const Layout& layout, std::size_t min_bits) {
  return min_bits == std::max<std::size_t>(layout.shape.bits() / 8, 512) &&
         min_bits < default_min_bits(layout.shape);
}

// Every entry of x and of y is -1, 0 or 1.
rlwe::Task task_for(const Layout& layout) {
  return {layout.shape.bits(), 1, 1};
}

Settings settings_of(const Setup& setup) {
  const Json& params = setup.params;
  Layout layout;
  try {
    layout = find_layout(text_field(params, "layout"));
  } catch (const Error& error) {
    throw bad_input("{}", error.what());
  }
  const auto min_bits = static_cast<std::size_t>(integer_field(params, "min_bits", 0, INT32_MAX));
  const bool asks_too_little =
      is_former_default(layout, min_bits) && !params.contains("min_bits_chosen");
  return {setup.scheme == keyserver_scheme,
          layout,
          static_cast<std::size_t>(integer_field(params, "shifts", 0, most_shifts(layout))),
          real_field(params, "threshold", 0, 1),
          min_bits,
          login::policy_from_json(params),
          rlwe::parameters_from_json(task_for(layout), params),
          asks_too_little ? default_min_bits(layout.shape) : 0};
}

}  // namespace fetool::iris
