#pragma once

#include "core/store/database.hpp"

namespace fetool::store {

// How many people are enrolled in a party's store, under any protocol.
std::int64_t head_count(const Database& database);

}  // namespace fetool::store
