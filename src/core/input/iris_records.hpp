#pragma once

#include "core/input/iris_reader.hpp"
#include "core/input/json_cursor.hpp"
#include "core/input/rows.hpp"

// Iris templates whose code and mask stand side by side: in JSON objects, or in a table's rows.
namespace fetool::input {

bool names_codes(std::string_view name);
bool names_masks(std::string_view name);

struct IrisReading {
  const Options& options;
  IrisShape shape;
  IrisVisitor emit;

  std::optional<std::string> id_column() const { return Expectation{options}.id_column(); }
};

// Reads the value that comes next. `id` is that of the nearest object above it that has one.
void read_iris_json(JsonCursor& json, const IrisReading& reading, std::optional<std::string> id);

// False, with nothing consumed, unless a header names a column of codes and one of masks.
bool read_iris_table(TextStream& text, const IrisReading& reading);

}  // namespace fetool::input
