#pragma once

#include <chrono>
#include <optional>

#include "core/store/database.hpp"

namespace fetool::store {

constexpr std::int64_t most_message_seconds = 31'536'000;

// Since 1970, by this machine's clock.
template <class Unit>
std::int64_t time_in() {
  return std::chrono::floor<Unit>(std::chrono::system_clock::now().time_since_epoch()).count();
}

// Refused by policy unless `made`, in seconds since 1970, is within `most_seconds` of now.
void require_made_within(std::int64_t made, std::int64_t most_seconds, const std::string& file);

// What makes the messages of a 1:N search good only once. Without it, an answer left over from an
// earlier search would pass for that of one which failed. Each refusal is by policy, and names
// `file`. While this lives it holds a transaction, which the one method that is called commits.
class Requests {
 public:
  explicit Requests(const Database& database) : database_(database), transaction_(database) {}

  // A party that both asks and decides lists its open requests, and takes answers in any order.
  void open(const std::string& name);
  void close(const std::string& name, const std::string& file,
             std::optional<std::int64_t> most_seconds);

  // Where another party decides, the server takes each probe once and numbers its answer. That
  // party takes a gate's answers only in rising order, so that one held back is no use later.
  std::int64_t number_probe(ByteView name, const std::string& file);
  void take_answer(const std::string& gate, std::int64_t number, const std::string& file);

 private:
  const Database& database_;
  Transaction transaction_;
};

}  // namespace fetool::store
