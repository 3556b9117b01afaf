#pragma once

#include <functional>
#include <span>
#include <string>

#include "core/store/database.hpp"

namespace fetool::store {

// Bad input unless each of the `fresh` ids, which `table` did not have before this enrolment, is
// fit to be stored and looks like no other. It reads the table's column `id` once, and the fresh
// ids may be in it already or not.
void check_new_ids(const Database& database, std::string_view table,
                   std::span<const std::string> fresh);
// The same for the ids that `stored` gives.
using TakeId = std::function<void(std::string_view)>;
void check_new_ids(std::span<const std::string> fresh,
                   const std::function<void(const TakeId&)>& stored);

}  // namespace fetool::store
