#include "core/protocols/ltp/settings.hpp"

#include "core/protocol/login/server.hpp"
#include "core/protocol/tuning.hpp"
#include "core/schemes/paillier_ipfe/residues.hpp"

namespace fetool::ltp {

Settings settings_from_json(const Json& params) {
  return {{paillier::modulus_bits_of(params)},
          real_field(params, "threshold", 1, probe_size),
          login::policy_from_json(params),
          login::hourly_limit_of(params)};
}

void retune(const Json& of_setup, Json& params) {
  require_resolvable(params.at("threshold"), {of_setup.at("threshold"), 1, probe_size, 1},
                     [](double /*threshold*/) { return true; });
}

}  // namespace fetool::ltp
