#include "cli/functions/paillier/modulus.hpp"

#include "core/base/error.hpp"

namespace fetool::paillier {

// The strengths are those of NIST SP 800-57 for factoring.
void describe_modulus(std::size_t bits, Description& description) {
  const int security = bits >= 3072 ? 128 : 112;
  description.facts.update({{"modulus_bits", bits}, {"security_bits", security}});
  if (security < 128) {
    description.warnings.push_back(fmt::format(
        "a modulus of {} bits gives only {} bits of security; use it to reproduce the paper, not "
        "to protect data",
        bits, security));
  }
}

}  // namespace fetool::paillier
