#pragma once

#include "core/protocol/site.hpp"
#include "core/protocols/trio/settings.hpp"
#include "core/store/bulk_files.hpp"

namespace fetool::trio {

// On one machine, keeps a search from falling between one server's part of a change and another's.
// It lasts for the run, and is the lock that the hub takes over routes.
inline void take_turn(Site& site, store::Access access) {
  struct Turn {
    explicit Turn(const Setup& /*setup*/) {}
    std::weak_ptr<Descriptor> lock;
  };
  if (Turn& turn = site.common<Turn>(); site.together() && turn.lock.expired()) {
    const auto lock = std::make_shared<Descriptor>(
        store::lock_in_turn(site.party(server_roles[server_a]).folder(), access));
    turn.lock = lock;
    site.run().keep(lock);
  }
}

}  // namespace fetool::trio
