#pragma once

#include "cli/functions/decryption.hpp"
#include "cli/functions/integer_task.hpp"
#include "cli/functions/row_batches.hpp"
#include "core/functions/column_check.hpp"
#include "core/functions/stateful_key.hpp"

// The way from users' rows to ciphertexts and function keys, which the five workflows of functional
// encryption share. Rows are read in units, and their notes and the names of their columns go to
// the output.
namespace fetool {

// The call's key, to issue others under. Refused by policy unless it can keep a record of them.
functions::StatefulKey recording_key(Call& call);

// The rows of the call's inputs, as values that are to be encrypted into `out`.
RowSource values_for(Call& call, const IntegerTask& task, FileWriter& out);

// Has `write_keys` write a key to `out` for each row of the call's inputs, and finishes `out`. A
// row that rounding spoils is bad input. With `judged`, the rows are recorded in the state of the
// call's key, and refused by policy if they give plaintexts away, unless --reveal was given.
// Without it, the keys are to hide their rows, and name only a table's results unless asked.
void issue_function_keys(Call& call, const IntegerTask& task, const functions::Shape& shape,
                         FileWriter& out, const std::function<void(const RowSource&)>& write_keys,
                         bool judged = true);

}  // namespace fetool
