#pragma once

#include <string>
#include <string_view>

// What a new id may be. Those that are stored already need only pass check_id.
namespace fetool::store {

constexpr std::size_t longest_id = 1024;  // In bytes.

// Printable UTF-8 that is neither empty nor too long. Every id that a store can hold passes.
void check_id(std::string_view id);

// Bad input unless it is printable, has no spaces around it, no
// invisible characters but those that a script needs, and is no formula to a spreadsheet.
void check_new_id(std::string_view id);

// The id as it looks: in NFD, without invisible characters, with single plain spaces between its
// words. Two ids that look the same must not both be stored.
std::string appearance_of(std::string_view id);

}  // namespace fetool::store
