#include "cli/functions/function_rows.hpp"

#include <cmath>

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
    read_rows(call, task.length, functions::ciphertext_column_list, out,
              [&](input::VectorReader& reader) { take(reader.integers(task.x), reader); });
  };
}

void issue_function_keys(Call& call, const IntegerTask& task, const functions::Shape& shape,
                         FileWriter& out, const std::function<void(const RowSource&)>& write_keys,
                         bool judged) {
  std::optional<IssuedRows> record =
      judged && functions::Disclosure::can_leak(shape) ? open_record(call, shape) : std::nullopt;
  const functions::Rounding rounding = task.rounding(shape);
  const bool rounds = task.y.precision.rounds();
  functions::RoundingError worst;
  write_keys([&](const TakeRow& take) {
    read_rows(call, shape.weights(), functions::key_column_list, out,
              [&](input::VectorReader& reader) {
                const functions::Units units = reader.integers(task.y);
                if (rounds) {
                  worst = std::ranges::max(worst, rounding_error(reader, units, rounding), {},
                                           &functions::RoundingError::total);
                }
                if (record) {
                  offering_reveal([&] { record->add(units); });
                }
                take(units, reader);
              });
  });
  out.finish();
  if (record) {
    offering_reveal([&] { record->record(); });
    warn_of_unrecorded_keys(call, *record, shape);
  }
  if (rounds) {
    call.console.note(fmt::format(
        "the worst error of a result is {}: {} from rounding the weights, and {} from rounding "
        "the values",
        rounded_up(worst.total()), rounded_up(worst.from_weights), rounded_up(worst.from_values)));
  }
}

}  // namespace fetool
