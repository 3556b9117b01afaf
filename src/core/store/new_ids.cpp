#include "core/store/new_ids.hpp"

#include <unordered_map>

#include "core/base/error.hpp"
#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/store/id_rules.hpp"

namespace fetool::store {

void check_new_ids(const Database& database, std::string_view table,
                   std::span<const std::string> fresh) {
  check_new_ids(fresh, [&](const TakeId& take) {
    for (Query rows = database.query(fmt::format("SELECT id FROM {}", table)); rows.next();) {
      take(text_of(rows.bytes(0)));
    }
  });
}

void check_new_ids(std::span<const std::string> fresh,
                   const std::function<void(const TakeId&)>& stored) {
  if (fresh.empty()) {
    return;
  }
  std::unordered_map<std::string, std::string_view> by_appearance;
  const auto require_same = [](std::string_view id, std::string_view other) {
    if (id != other) {
      throw bad_input(
          "the id {} looks like {}, but differs in spaces, invisible characters or how "
          "its accents are stored",
          in_quotes(id), in_quotes(other))
          .with_remedy(Remedy::spell_id_alike);
    }
  };
  for (const std::string& id : fresh) {
    check_new_id(id);
    require_same(id, by_appearance.emplace(appearance_of(id), id).first->second);
  }
  stored([&](std::string_view id) {
    if (const auto twin = by_appearance.find(appearance_of(id)); twin != by_appearance.end()) {
      require_same(twin->second, id);
    }
  });
}

}  // namespace fetool::store
