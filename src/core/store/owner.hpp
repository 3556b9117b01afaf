#pragma once

#include "core/format/identity.hpp"
#include "core/store/database.hpp"

// Ties a store to one party of one setup, so that another's cannot stand in for it.
namespace fetool::store {

// Once, at setup.
void set_owner(const Database& database, const PublicIdentity& owner);
// Bad input if the store is another's.
void require_owner(const Database& database, const PublicIdentity& owner);

}  // namespace fetool::store
