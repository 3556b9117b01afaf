#pragma once

#include <cstdint>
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

// Each template under an id is one more chance for a stranger to match it.
constexpr std::size_t most_samples = 10;

// What an enrolment expects of an id: that it is new, that it may be enrolled anew, or that it is
// there and gets another template.
enum class Enrolling : std::uint8_t { fresh, replace, add };

}  // namespace fetool::store
