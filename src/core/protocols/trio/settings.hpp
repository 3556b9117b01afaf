#pragma once

#include "core/format/header.hpp"
#include "core/schemes/trio/tests.hpp"

namespace fetool::trio {

constexpr std::array<std::string_view, server_count> server_roles{"server-a", "server-b",
                                                                  "server-c"};
// `server_count` for any other role.
std::size_t server_of(std::string_view role);

// What the parameters in the header of every file come to, but for the threshold.
struct Settings {
  explicit Settings(const Setup& setup);

  // In one message. It bounds a server's memory.
  std::size_t most_probes() const;

  Encoding encoding;
};

// Bad input if the rule of these parameters cannot be tested.
std::vector<Test> tests_of(const Json& params);
// A usage error instead, which says what would do. As Protocol::retune.
void require_testable(const Json& of_setup, Json& params);

}  // namespace fetool::trio
