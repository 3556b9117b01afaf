#include "core/store/routes.hpp"

#include <algorithm>

#include "core/base/bytes.hpp"

namespace fetool::store {

void Routes::set(const Route& route) const {
  ByteWriter words;
  for (const std::string& word : route.command) {
    words.text(word);
  }
  database_.run("INSERT OR REPLACE INTO routes VALUES (?, ?, ?)", route.peer, route.socket,
                words.view());
}

bool Routes::remove(const std::string& peer) const {
  return database_.run("DELETE FROM routes WHERE peer = ?", peer) > 0;
}

std::vector<Route> Routes::list() const {
  std::vector<Route> routes;
  for (Query rows = database_.query("SELECT peer, socket, command FROM routes ORDER BY peer");
       rows.next();) {
    Route& route = routes.emplace_back(rows.text(0), rows.text(1));
    ByteReader words(rows.bytes(2), database_.path());
    while (!words.at_end()) {
      route.command.push_back(words.text());
    }
    if (route.socket.empty() == route.command.empty()) {
      words.damaged("a route leads nowhere");
    }
  }
  return routes;
}

std::optional<Route> Routes::find(std::string_view peer) const {
  std::vector<Route> routes = list();
  const auto found = std::ranges::find(routes, peer, &Route::peer);
  return found == routes.end() ? std::nullopt : std::optional(std::move(*found));
}

}  // namespace fetool::store
