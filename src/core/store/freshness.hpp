#pragma once

#include "core/store/clock.hpp"
#include "core/store/people.hpp"

// The one rule against replay and delay in a 1:N search. A gate stamps each probe, and the stamp
// travels on in all that answers it. A step that spends or decides takes each stamp once, and only
// while it is young. A step that does neither (a shard's) or that is bound to its input (a
// holder's) takes none, and repeats its bytes.
namespace fetool::store {

struct Stamp {
  // When the message was made, in seconds since 1970 by its sender's wall clock.
  std::int64_t made = 0;
  // When its probe was made, in microseconds of the gate's store. Each is above the gate's last.
  std::int64_t number = 0;
  Tag tag{};  // Of its probe.

  // For the answer to the message that has this stamp.
  Stamp renewed() const;
  // Refused by policy unless `made` is within `lifetime` of this machine's wall clock.
  void require_young(std::chrono::seconds lifetime) const;
};

// The stamps that a party has taken. Each is forgotten once it has expired, and from then on its
// gate's numbers up to its own are refused, so no clock can make a replay pass. Every refusal is by
// policy. The caller holds a Transaction.
class Freshness {
 public:
  explicit Freshness(const Database& database) : Freshness(database, now(database)) {}
  Freshness(const Database& database, Time time)
      : database_(database), now_(milliseconds_of(time)) {}

  // For a new probe of this party's, which is `gate`.
  Stamp issue(const std::string& gate) const;

  // Another party's stamp can be dated only by the two wall clocks.
  void take(const std::string& gate, const Stamp& stamp, std::chrono::seconds lifetime) const;
  // One that this party issued is dated by its store, which cannot be set back.
  void take_own(const std::string& gate, const Stamp& stamp, std::chrono::seconds lifetime) const;

  // For a search that may be repeated, and must be counted once: whether its tag is new here.
  bool is_first(const std::string& gate, const Tag& tag, std::chrono::seconds lifetime) const;
  // Undoes `take`, for a step that failed before it gave anything out.
  void give_back(const std::string& gate, const Stamp& stamp) const;

  // Whether no later stamp of that gate's has been issued or taken here. A caller that cannot tell
  // which probe it is waiting for should accept no other.
  bool is_newest(const std::string& gate, const Stamp& stamp) const;

 private:
  std::int64_t newest(const std::string& gate) const;
  void note_number(const std::string& gate, std::int64_t number) const;
  void forget_expired() const;
  void use_up(const std::string& gate, const Stamp& stamp, std::chrono::seconds lifetime) const;

  const Database& database_;
  std::int64_t now_;
};

}  // namespace fetool::store
