#pragma once

#include <string>
#include <string_view>

// What an id may be. Each check throws bad input that names no file.
namespace fetool::input {

// Printable UTF-8 of 1 to 1,024 bytes. Every id that a store can hold passes.
void check_id(std::string_view id);

// For an id that is about to be stored for the first time. It also has no spaces around it, no
// invisible characters but those that a script needs, and is no formula to a spreadsheet.
void check_new_id(std::string_view id);

// The id as it looks: in NFD, without invisible characters, with single plain spaces between its
// words. Two ids that look the same must not both be stored.
std::string appearance_of(std::string_view id);

}  // namespace fetool::input
