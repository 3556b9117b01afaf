#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/store/database.hpp"

namespace fetool::store {

// How a party reaches another: a Unix socket, or else a command whose standard input and output
// lead there.
struct Route {
  std::string peer;
  std::string socket;
  std::vector<std::string> command;
};

// A party's routes, one for each peer.
class Routes {
 public:
  explicit Routes(const Database& database) : database_(database) {}

  // Takes the place of any earlier one to that peer.
  void set(const Route& route) const;
  // False if there is none.
  bool remove(const std::string& peer) const;
  std::optional<Route> find(std::string_view peer) const;
  std::vector<Route> list() const;

 private:
  const Database& database_;
};

}  // namespace fetool::store
