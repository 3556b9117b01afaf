#include "core/format/header.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/random/system.hpp"

namespace fetool {

Setup Setup::with_fresh_id(std::string scheme, Json params) {
  std::array<std::uint8_t, 16> id{};
  random::system_bytes(id);
  return {std::move(scheme), to_hex(id), std::move(params)};
}

Json header_to_json(const Header& header) {
  return {{"kind", header.kind},
          {"scheme", header.setup.scheme},
          {"setup", header.setup.id},
          {"params", header.setup.params},
          {"details", header.details}};
}

Header header_from_json(const Json& object) {
  Header header{
      text_field(object, "kind"),
      {text_field(object, "scheme"), text_field(object, "setup"), any_field(object, "params")},
      any_field(object, "details")};
  if (!header.setup.params.is_object() || !header.details.is_object()) {
    throw bad_input("the fields 'params' and 'details' must be objects");
  }
  return header;
}

std::string describe_kind(std::string_view kind) {
  std::string words(kind);
  std::ranges::replace(words, '-', ' ');
  if (words.ends_with('s')) {
    return "a file of " + words;
  }
  return (words.find_first_of("aeio") == 0 ? "an " : "a ") + words;
}

}  // namespace fetool
