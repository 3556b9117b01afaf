#pragma once

#include "core/base/error.hpp"
#include "core/store/database.hpp"

namespace fetool::store {

// The searches that a gate has asked for and not yet decided. Without this list, an answer left
// over from an earlier search would pass for that of one which failed.
class Requests {
 public:
  explicit Requests(const Database& database) : database_(database) {
    database_.run("CREATE TABLE IF NOT EXISTS requests (name TEXT PRIMARY KEY)");
  }

  void open(const std::string& name) const {
    database_.run("INSERT INTO requests VALUES (?)", name);
  }

  // Refused by policy unless it is open. `file` holds the answer.
  void close(const std::string& name, const std::string& file) const {
    if (database_.run("DELETE FROM requests WHERE name = ?", name) == 0) {
      throw refusal("{}: answers a probe that has been decided already", file)
          .with_hint("an answer is good only once; encrypt the probe again");
    }
  }

 private:
  const Database& database_;
};

}  // namespace fetool::store
