#include "core/protocol/protocol.hpp"

#include <algorithm>

#include "core/protocol/backup/contents.hpp"

namespace fetool {

const Role* Protocol::find_role(std::string_view name) const {
  const auto found = std::ranges::find(roles, name, &Role::name);
  return found == roles.end() ? nullptr : &*found;
}

const Exchange* Protocol::find_exchange(Exchange::Use use) const {
  const auto found = std::ranges::find(exchanges, use, &Exchange::use);
  return found == exchanges.end() ? nullptr : &*found;
}

bool Protocol::is_device(std::string_view role) const {
  const Role* found = find_role(role);
  return found != nullptr && found->is_device();
}

bool Protocol::is_server(std::string_view role) const {
  return std::ranges::count(servers, role) > 0;
}

std::vector<FileKind> Protocol::kinds() const {
  std::vector<FileKind> all = other_kinds;
  for (const Exchange& exchange : exchanges) {
    for (const Step& step : exchange.steps) {
      if (step.makes != nullptr && !step.name.empty() &&
          std::ranges::count(all, step.makes->name, &FileKind::name) == 0) {
        all.push_back(file_kind(*step.makes));
      }
    }
  }
  all.push_back({"party-key", FileKind::setup_key, true, "the party that it names, alone"});
  all.push_back({"identity", FileKind::issued_key, false, "anyone"});
  all.push_back(backup::kind);
  return all;
}

}  // namespace fetool
