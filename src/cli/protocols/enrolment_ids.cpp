#include "cli/protocols/enrolment_ids.hpp"

#include "core/store/id_rules.hpp"

namespace fetool {

std::string required_id(const Call& call) {
  if (!call.options.has(id_option.name)) {
    throw usage_error("--id is required")
        .with_hint(fmt::format("{} checks who a person says they are, and does not search",
                               call.workflow.name));
  }
  std::string id = *call.options.text(id_option.name);
  at_place("--id", [&] { store::check_id(id); });
  return id;
}

std::string claimed_id(const Call& call) {
  return call.options.has(id_option.name) ? required_id(call) : "";
}

}  // namespace fetool
