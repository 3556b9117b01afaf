#pragma once

#include <string>
#include <vector>

#include "cli/commands/workflow.hpp"

namespace fetool::cli {

using Table = std::vector<std::vector<std::string>>;

// Aligned columns. Cells are escaped, as some come from files.
std::string format_table(const Table& rows);

// A value for a person to read: text without its quotes.
std::string plain_text(const Json& value);

// A row for each fact and each size: its name, then its value.
Table description_rows(const Description& description);
Json description_to_json(const Description& description);

// To standard output. A write that fails is a system failure.
void print(const std::string& text);
void print_json(const Json& object);

}  // namespace fetool::cli
