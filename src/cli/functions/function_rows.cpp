#include "cli/functions/function_rows.hpp"

#include <algorithm>
#include <cmath>

#include "cli/functions/function_commands.hpp"
#include "cli/functions/table_columns.hpp"
#include "cli/functions/table_rows.hpp"
#include "cli/input/vector_files.hpp"
#include "core/base/text.hpp"
#include "core/functions/issued_rows.hpp"

namespace fetool {
namespace {

using functions::IssuedRows;
using ListColumns = SecretBytes (*)(const Setup&, const functions::ColumnNames&);

void read_rows(Call& call, std::size_t length, ListColumns list, FileWriter& out,
               const std::function<void(input::VectorReader&)>& take) {
  input::VectorFiles files(call.options, length);
  functions::ColumnNames listed;
  for (Input& file : call.inputs) {
    bool is_first = true;
    files.read(file.data(), [&](input::VectorReader& reader) {
      const auto& names = reader.column_names();
      if (std::exchange(is_first, false) && !names.empty() && names != listed) {
        listed = names;
        out.chunk(list(call.setup(), names));
      }
      take(reader);
    });
  }
}

// The record of the call's key. Without one, nothing can say that the rows are harmless.
std::optional<IssuedRows> open_record(Call& call, const functions::Shape& shape) {
  const bool reveal = call.options.has("reveal");
  try {
    return IssuedRows(recording_key(call), shape, call.options.text("label").value_or(""),
                      reveal ? IssuedRows::Leaks::allow : IssuedRows::Leaks::refuse);
  } catch (const Error& error) {
    if (error.failure() != Failure::refused) {
      throw;
    }
    if (!reveal) {
      throw refusal("{}, so what its keys give away together cannot be checked", error.what())
          .with_hint(error.hint() + ", or issue them unchecked with --reveal");
    }
    call.console.warn(fmt::format("{}, so these rows go unrecorded", error.what()));
    return std::nullopt;
  }
}

template <class Work>
void offering_reveal(Work work) {
  try {
    work();
  } catch (const Error& error) {
    throw error.failure() == Failure::refused ? error.with_hint("--reveal issues the keys anyway")
                                              : error;
  }
}

void warn_of_unrecorded_keys(Call& call, IssuedRows& record, const functions::Shape& shape) {
  const std::uint64_t unrecorded = record.unrecorded_keys();
  if (unrecorded > 0 && 4 * (unrecorded + record.rank()) > shape.entries()) {
    call.console.warn(fmt::format(
        "{}: up to {} issued, and the weights of {} are not on record; about half as many as a "
        "vector's {} entries can give it away",
        call.key().name(), count_of(unrecorded + record.rank(), "function key"), unrecorded,
        shape.entries()));
  }
}

functions::RoundingError rounding_error(input::VectorReader& reader, functions::Units units,
                                        const functions::Rounding& rounding) {
  const auto weights = reader.reals();
  try {
    return check_rounding(rounding, weights, units);
  } catch (const Error& error) {
    throw error.at(reader.place())
        .with_hint("scale the row up and its results down, or give setup a finer --precision-y");
  }
}

// To three digits, and never less than it is.
std::string rounded_up(double error) {
  if (error == 0) {
    return "0";
  }
  const double digit = std::pow(10, std::floor(std::log10(error)) - 2);
  return fmt::format("{:.6g}", std::ceil(error / digit - 1e-9) * digit);
}

// A row of weights as a key will hold it.
struct KeyRow {
  functions::Units units;
  functions::ResultNote note;
  functions::RoundingError error;
};
using TakeKeyRow = std::function<void(const KeyRow&, const input::VectorReader&)>;

// Such rows need no names, so labels that could be read in two ways are no fault.
std::string name_if_plain(const input::VectorReader& reader) {
  try {
    return row_id(reader).value_or("");
  } catch (const Error&) {
    return "";
  }
}

void read_weights_by_position(Call& call, const IntegerTask& task, const functions::Shape& shape,
                              FileWriter& out, bool with_names, const TakeKeyRow& take) {
  const functions::Rounding rounding = task.rounding(shape);
  read_rows(call, shape.weights(), functions::key_column_list, out,
            [&](input::VectorReader& reader) {
              KeyRow row{reader.integers(task.y), {with_names ? name_if_plain(reader) : ""}, {}};
              if (task.y.precision.rounds()) {
                row.error = rounding_error(reader, row.units, rounding);
              }
              take(row, reader);
            });
}

void read_weights_by_name(Call& call, const functions::TableLayout& table,
                          const functions::Shape& shape, const TakeKeyRow& take) {
  const std::size_t columns = table.names.size();
  std::vector<double> ranges = table.ranges;
  ranges.resize(shape.length, 1);
  read_models(call, table, shape.clients, [&](Model& model, const input::VectorReader& reader) {
    // The entry past the columns is always 1, and the first client's takes the intercept.
    for (std::size_t at = columns; columns < shape.length && at < shape.entries();
         at += shape.length) {
      model.weights.insert(model.weights.begin() + static_cast<std::ptrdiff_t>(at),
                           std::exchange(model.intercept, 0));
    }
    const auto scaled = at_place(reader.place(), [&] {
      if (!model.name.empty()) {
        store::check_new_id(model.name);
      }
      return functions::scale_weights(model.weights, ranges, model.intercept);
    });
    take({scaled.units, {model.name, scaled.scale, model.intercept}, scaled.error}, reader);
  });
}

// The entries of a client's vector that are unknown to whoever holds a key. A weight on any other
// adds a known amount, as an intercept does, and must not make a row look like a new or a mixed
// one.
std::vector<std::size_t> secret_entries(const IntegerTask& task) {
  std::vector<std::size_t> entries;
  for (std::size_t at = 0; at < (task.table ? task.table->names.size() : task.length); ++at) {
    if (!task.table || !std::ranges::binary_search(task.table->constants, at)) {
      entries.push_back(at);
    }
  }
  return entries;
}

void record_row(IssuedRows& record, functions::Units units, std::size_t length,
                const std::vector<std::size_t>& secret) {
  SecretBuffer<std::int64_t> kept;
  for (std::size_t start = 0; start < units.size(); start += length) {
    for (const std::size_t entry : secret) {
      kept.push_back(units[start + entry]);
    }
  }
  offering_reveal([&] { record.add(kept); });
}

void write_id(Call& call, const input::VectorReader& reader, FileWriter& out) {
  const auto id = row_id(reader);
  input::refuse_if(!id, input::Hint{"name their column with --id-column"},
                   "{}: has no id for --keep-ids to keep", reader.place());
  at_place(reader.place(), [&] { store::check_new_id(*id); });
  out.chunk(functions::id_note(call.setup(), *id));
}

}  // namespace

functions::StatefulKey recording_key(Call& call) {
  FileReader& key = call.key();
  try {
    if (!functions::StatefulKey::is_writable(key)) {
      throw refusal("{}: lies where its KEY.state cannot be written", key.name())
          .with_hint("keep the key in a writable folder");
    }
    return {key, call.passphrase};
  } catch (const Error& error) {
    throw error.failure() == Failure::usage ? refusal("{}", error.what()).with_hint(error.hint())
                                            : error;
  }
}

RowSource values_for(Call& call, const IntegerTask& task, FileWriter& out) {
  return [&](const TakeRow& take) {
    const auto take_with_id = [&](functions::Units units, const input::VectorReader& reader) {
      if (call.options.has(keep_ids_option.name)) {
        write_id(call, reader, out);
      }
      take(units, reader);
    };
    if (task.table) {
      read_table_values(call, *task.table, [&](auto& units, const input::VectorReader& reader) {
        if (units.size() < task.length) {
          units.push_back(functions::units_in_range);
        }
        take_with_id(units, reader);
      });
    } else {
      read_rows(
          call, task.length, functions::ciphertext_column_list, out,
          [&](input::VectorReader& reader) { take_with_id(reader.integers(task.x), reader); });
    }
  };
}

void issue_function_keys(Call& call, const IntegerTask& task, const functions::Shape& shape,
                         FileWriter& out, const std::function<void(const RowSource&)>& write_keys,
                         bool judged) {
  const std::vector<std::size_t> secret = secret_entries(task);
  const functions::Shape unknown{secret.size(), shape.clients, shape.quadratic};
  std::optional<IssuedRows> record = judged && functions::Disclosure::can_leak(unknown)
                                         ? open_record(call, unknown)
                                         : std::nullopt;
  functions::RoundingError worst;
  std::uint64_t count = 0;
  write_keys([&](const TakeRow& take) {
    const auto issue = [&](const KeyRow& row, const input::VectorReader& reader) {
      worst = std::ranges::max(worst, row.error, {}, &functions::RoundingError::total);
      if (record) {
        record_row(*record, row.units, shape.length, secret);
      }
      if (row.note.scale || !row.note.name.empty()) {
        out.chunk(functions::result_note(call.setup(), count, row.note));
      }
      ++count;
      take(row.units, reader);
    };
    if (task.table) {
      read_weights_by_name(call, *task.table, shape, issue);
    } else {
      read_weights_by_position(call, task, shape, out,
                               judged || call.options.has(keep_ids_option.name), issue);
    }
  });
  out.finish();
  if (record) {
    offering_reveal([&] { record->record(); });
    warn_of_unrecorded_keys(call, *record, shape);
  }
  if (task.table || task.y.precision.rounds()) {
    call.console.note(fmt::format(
        "the worst error of a result is {}: {} from rounding the weights, and {} from rounding "
        "the values",
        rounded_up(worst.total()), rounded_up(worst.from_weights), rounded_up(worst.from_values)));
  }
}

}  // namespace fetool
