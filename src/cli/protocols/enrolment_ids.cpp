#include "cli/protocols/enrolment_ids.hpp"

#include <unordered_map>

#include "core/base/text.hpp"
#include "core/store/id_rules.hpp"

namespace fetool {
namespace {

void refuse_repeats(const std::vector<std::string>& ids, const std::string& origin) {
  std::unordered_map<std::string_view, std::size_t> places;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (const auto [first, is_new] = places.emplace(ids[i], i); !is_new) {
      throw bad_input("{}: the id {} is given to both template {} and template {}", origin,
                      in_quotes(ids[i]), first->second + 1, i + 1)
          .with_hint(
              "a person has one template; in a table, --id-column chooses the column of ids");
    }
  }
}

}  // namespace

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

std::vector<std::string> enrolment_ids(input::TemplateIds& templates) {
  std::vector<std::string> ids = templates.take();
  refuse_repeats(ids, templates.origin());
  return ids;
}

}  // namespace fetool
