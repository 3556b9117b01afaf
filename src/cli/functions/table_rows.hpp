#pragma once

#include "cli/commands/call.hpp"
#include "cli/input/vector_reader.hpp"
#include "core/functions/table_layout.hpp"

// The call's inputs as rows of a table, whose columns are found by name. A file that has no names
// goes by position, in the sample's order.
namespace fetool {

// Gives each row in units. A value outside its column's range is bad input.
void read_table_values(
    Call& call, const functions::TableLayout& table,
    const std::function<void(SecretBuffer<std::int64_t>&, const input::VectorReader&)>& take);

struct Model {
  std::string name;
  SecretBuffer<double> weights;  // Client after client.
  double intercept = 0;
};

// A file has a model in each row or, if its rows are named as the columns are, in each column. A
// weight called "age" is for every client, and one called "age@2" for client 2.
void read_models(Call& call, const functions::TableLayout& table, std::size_t clients,
                 const std::function<void(Model&, const input::VectorReader&)>& take);

}  // namespace fetool
