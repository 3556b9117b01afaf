#include "core/protocols/iris/settings.hpp"

#include "core/protocol/login/server.hpp"
#include "core/schemes/rlwe/serial.hpp"

namespace fetool::iris {

// Every entry of x and of y is -1, 0 or 1.
rlwe::Task task_for(const Layout& layout) {
  return {layout.shape.bits(), 1, 1};
}

Settings settings_of(const Setup& setup) {
  const Json& params = setup.params;
  text_field(params, "layout");
  const SampleSettings kind = SampleSettings::from_json(params);
  return {setup.scheme == keyserver_scheme,
          kind.layout,
          kind.eye.shifts,
          kind.eye.threshold,
          kind.eye.min_bits,
          login::policy_from_json(params),
          rlwe::parameters_from_json(task_for(kind.layout), params),
          kind.eye.full_bits};
}

}  // namespace fetool::iris
