#pragma once

#include <string>

#include "core/format/json.hpp"

namespace fetool {

// What all the files of one run of `setup` have in common.
struct Setup {
  std::string scheme;
  std::string id;
  Json params = Json::object();

  static Setup with_fresh_id(std::string scheme, Json params);
  bool operator==(const Setup&) const = default;
};

// What a file says it is. Nothing here is secret.
struct Header {
  std::string kind;
  Setup setup;
  Json details = Json::object();  // Particular to the kind: a party, a sender, a label.
};

Json header_to_json(const Header& header);
Header header_from_json(const Json& object);

// "a public key", for the kind "public-key".
std::string describe_kind(std::string_view kind);

}  // namespace fetool
