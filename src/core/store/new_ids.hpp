#pragma once

#include <span>
#include <string>

#include "core/store/database.hpp"

namespace fetool::store {

// Bad input unless each of the `fresh` ids, which `table` did not have before this enrolment, is
// fit to be stored and looks like no other. It reads the table's column `id` once, and the fresh
// ids may be in it already or not.
void check_new_ids(const Database& database, std::string_view table,
                   std::span<const std::string> fresh);

}  // namespace fetool::store
