#pragma once

#include "core/store/database.hpp"

// Step 2 of each schema. A store of version 1 has only the tables that its party needs, some of
// them only once they have been used, and it may have no copies. These give it all of them. They
// first read it whole and refuse any damage, which a fresh table or a new copy would hide for good.
namespace fetool::store {

void upgrade_party_from_version_1(const Database& database);
void upgrade_key_from_version_1(const Database& database);

}  // namespace fetool::store
