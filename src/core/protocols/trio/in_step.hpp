#pragma once

#include <span>
#include <string>

#include "core/format/sodium.hpp"
#include "core/schemes/trio/tests.hpp"

namespace fetool::trio {

// What the servers must have in common to search together.
struct Standing {
  std::string server;
  std::string key;
  Digest roster{};
  Digest rule{};
};

Digest rule_digest(std::span<const Test> tests);

// Bad input that says how they differ, if they do.
void require_in_step(std::span<const Standing> servers);

}  // namespace fetool::trio
