#pragma once

#include <deque>
#include <map>
#include <typeindex>

#include "core/protocol/protocol.hpp"

namespace fetool {

// The parties of one setup that this process plays: one, or with the whole folder all of them.
class Site {
 public:
  // It borrows all three. Each party is unlocked and opened when it is first asked for.
  Site(const Protocol& protocol, std::deque<FileReader>& keys, Passphrase& passphrase,
       bool together);
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  ~Site();

  const Protocol& protocol() const { return protocol_; }
  const Setup& setup() const { return keys_.front().header().setup; }
  Passphrase& passphrase() const { return passphrase_; }
  // Whether the parties are all here. Their messages then never leave the process, so none can be
  // replayed or held back, and none need be remembered.
  bool together() const { return together_; }

  bool has(std::string_view role) const;
  // Bad input if its folder is not here.
  Party& party(std::string_view role);
  template <class Kind>
  Kind& party(std::string_view role) {
    return dynamic_cast<Kind&>(party(role));
  }
  // The party of this role if it is together with the one that asks, and otherwise null.
  template <class Kind>
  Kind* beside(std::string_view role) {
    return together_ && has(role) ? &party<Kind>(role) : nullptr;
  }

  // Reads the setup's parameters with `parse`, and blames the key for any fault in them.
  template <class Parse>
  auto params(Parse parse) const {
    return at_place(keys_.front().name(), [&] { return parse(setup().params); });
  }

  // What the parties have in common, such as a ring's tables. It is made once, from the setup.
  template <class Common>
  Common& common() {
    std::shared_ptr<void>& made = common_[typeid(Common)];
    if (!made) {
      made = at_place(keys_.front().name(), [&] { return std::make_shared<Common>(setup()); });
    }
    return *static_cast<Common*>(made.get());
  }

  // One run of some steps. A step returns before its message's lazy parts are made, so what must
  // outlast them, or follow them, is left with the run.
  class Run {
   public:
    using Action = std::function<void()>;

    explicit Run(Site& site);
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;
    ~Run();

    // Holds a lock, say, until the run's message has been made.
    template <class Kept>
    Kept& keep(const std::shared_ptr<Kept>& kept) {
      kept_.push_back(kept);
      return *kept;
    }
    // Runs when the message has been made, but before it is let out. It may still refuse.
    void when_made(Action action) { when_made_.push_back(std::move(action)); }
    // Runs if the run fails with nothing let out.
    void if_failed(Action action) { if_failed_.push_back(std::move(action)); }
    void when_delivered(Action action) { when_delivered_.push_back(std::move(action)); }

    // A result beside the one that a step returns. The caller gets it last.
    void report(std::any result) { reports_.push_back(std::move(result)); }

    void made();
    // Returns the reports.
    std::vector<std::any> delivered();

   private:
    void release();

    Site& site_;
    std::vector<std::shared_ptr<void>> kept_;
    std::vector<Action> when_made_;
    std::vector<Action> if_failed_;
    std::vector<Action> when_delivered_;
    std::vector<std::any> reports_;
  };
  // The one that is under way.
  Run& run() const { return *run_; }

 private:
  const Protocol& protocol_;
  std::deque<FileReader>& keys_;
  Passphrase& passphrase_;
  bool together_;
  std::map<std::type_index, std::shared_ptr<void>> common_;
  std::map<std::string, std::unique_ptr<Party>, std::less<>> parties_;
  Run* run_ = nullptr;
};

}  // namespace fetool
