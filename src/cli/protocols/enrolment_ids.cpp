#include "cli/protocols/enrolment_ids.hpp"

#include <unordered_map>

#include "core/base/text.hpp"
#include "core/input/ids.hpp"

namespace fetool {
namespace {

void refuse_repeats(const std::vector<std::string>& ids, const std::string& origin) {
  std::unordered_map<std::string_view, std::size_t> places;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (const auto [first, is_new] = places.emplace(ids[i], i); !is_new) {
      throw bad_input("{}: the id {} is given to both template {} and template {}", origin,
                      in_quotes(ids[i]), first->second + 1, i + 1)
          .with_hint("each needs its own; in a table, --id-column chooses the column");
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
  at_place("--id", [&] { input::check_id(id); });
  return id;
}

std::string claimed_id(const Call& call) {
  return call.options.has(id_option.name) ? required_id(call) : "";
}

std::vector<std::string> enrolment_ids(const Call& call,
                                       const std::vector<std::optional<std::string>>& own_ids) {
  const auto ids_file = call.options.text(ids_option.name);
  std::string origin = call.inputs.front().name();
  std::vector<std::string> ids;
  if (call.options.has(id_option.name)) {
    if (ids_file) {
      throw usage_error("give --id or --ids, not both");
    }
    if (own_ids.size() != 1) {
      throw bad_input("{}: holds {}, and --id names one person", origin,
                      count_of(own_ids.size(), "template"))
          .with_hint("--ids FILE names each");
    }
    ids.push_back(required_id(call));
  } else if (ids_file) {
    Source source = Source::open(*ids_file);
    origin = source.name();
    ids = input::read_id_for_each(source, call.options, own_ids.size(), "id");
  } else {
    for (const auto& id : own_ids) {
      if (!id) {
        throw usage_error("{}: template {} has no id", origin, ids.size() + 1)
            .with_hint("give --id, or --ids FILE");
      }
      at_place(origin, [&] { input::check_id(ids.emplace_back(*id)); });
    }
  }
  refuse_repeats(ids, origin);
  return ids;
}

}  // namespace fetool
