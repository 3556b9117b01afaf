#include "core/protocols/trio/in_step.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "core/base/bytes.hpp"
#include "core/base/error.hpp"
#include "core/base/remedy.hpp"
#include "core/protocol/identification/keyring.hpp"

namespace fetool::trio {
namespace {

// "server-b has other X than server-a and server-c", or nothing if all agree.
template <class Value>
std::optional<Error> difference(std::span<const Standing> servers, Value Standing::* field,
                                std::string_view what) {
  const auto agreeing = [&](const Standing& one) {
    return std::ranges::count(servers, one.*field, field);
  };
  const Standing& odd = *std::ranges::min_element(servers, {}, agreeing);
  if (agreeing(odd) == std::ssize(servers)) {
    return std::nullopt;
  }
  std::vector<std::string> others;
  for (const Standing& other : servers) {
    if (&other != &odd) {
      others.push_back(other.server);
    }
  }
  return bad_input("the servers are out of step: {} has {} than {}", odd.server, what,
                   fmt::join(others, " and "));
}

}  // namespace

Digest rule_digest(std::span<const Test> tests) {
  ByteWriter out;
  for (const Test& test : tests) {
    out.number(test.first).number(test.second).number(test.offset);
    out.number(test.bits).number(test.compared_bits);
  }
  return digest_of({label("fetool trio rule"), out.view()});
}

void require_in_step(std::span<const Standing> servers) {
  if (const auto error = difference(servers, &Standing::key, "other keys")) {
    const auto behind = std::ranges::min_element(
        servers, {}, [](const Standing& one) { return identification::generation_of(one.key); });
    throw error->with_remedy(Remedy::finish_rekeying, {behind->server});
  }
  if (const auto error = difference(servers, &Standing::roster, "other templates")) {
    throw error->with_remedy(Remedy::bring_into_step);
  }
  if (const auto error = difference(servers, &Standing::rule, "another rule for a match")) {
    throw error->with_remedy(Remedy::set_everywhere);
  }
}

}  // namespace fetool::trio
