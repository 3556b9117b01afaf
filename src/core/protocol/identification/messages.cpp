#include "core/protocol/identification/messages.hpp"

#include <algorithm>

#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/store/id_rules.hpp"

namespace fetool::identification {

void id_lines(Chunk& chunk, std::vector<std::string>& ids) {
  const auto write = [&](ByteWriter& out) {
    for (const std::string& id : ids) {
      out.raw(bytes_of(id)).number('\n');
    }
  };
  chunk.either(write, [&](ByteReader& in) {
    for (std::string_view rest = text_of(in.rest()); !rest.empty();) {
      const std::string& id = ids.emplace_back(rest.substr(0, rest.find('\n')));
      at_place(in.name(), [&] { store::check_id(id); });
      rest.remove_prefix(std::min(id.size() + 1, rest.size()));
    }
  });
}

void require_claimed_alone(const Claim& claim, const std::vector<std::string>& searched,
                           const std::string& name) {
  if (!claim.id.empty() &&
      (searched.empty() || std::ranges::count(searched, claim.id) != std::ssize(searched))) {
    throw bad_input("{}: does not answer a search for {} alone", name, in_quotes(claim.id))
        .with_remedy(Remedy::claim_id_earlier);
  }
}

}  // namespace fetool::identification
