#include "cli/functions/table_rows.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "cli/functions/table_columns.hpp"
#include "core/base/text.hpp"

namespace fetool {
namespace {

using input::ColumnList;
using input::Names;

bool any_found(const Matches& matches) {
  return std::ranges::any_of(matches, [](auto match) { return match.has_value(); });
}

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, folded(name)) > 0;
}

ColumnList all_found(const Matches& matches, const Names& wanted, std::string_view what,
                     const std::string& hint) {
  ColumnList found;
  Names missing;
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    if (matches[at]) {
      found.push_back(*matches[at]);
    } else {
      missing.push_back(wanted[at]);
    }
  }
  input::refuse_if(!missing.empty(), input::Hint{hint}, "has no {} {}", what, some_of(missing));
  return found;
}

ColumnList without(ColumnList columns, const Matches& matches) {
  const std::set<std::optional<std::size_t>> taken(matches.begin(), matches.end());
  std::erase_if(columns, [&](std::size_t column) { return taken.contains(column); });
  return columns;
}

// Reads the models of one file.
class ModelFile {
 public:
  ModelFile(Source& source, const Options& options, const Names& columns, std::size_t clients)
      : options_(options),
        columns_(columns),
        clients_(clients),
        reader_(source, options, clients * columns.size()) {
    reader_.before_columns(
        [this](const input::Records& records, input::Reading& reading) { look(records, reading); });
  }

  void read(const std::function<void(Model&, const input::VectorReader&)>& take) {
    Names names;
    std::vector<SecretBuffer<double>> rows;
    while (reader_.next()) {
      const auto values = reader_.reals();
      const std::string id = row_id(reader_).value_or("");
      if (upright_.empty()) {
        Model model = model_of(id, values);
        take(model, reader_);
      } else {
        names.push_back(id);
        rows.emplace_back(values.begin(), values.end());
      }
    }
    if (upright_.empty()) {
      return;
    }
    ColumnList all(names.size());
    std::ranges::generate(all, [next = 0UL]() mutable { return next++; });
    const ColumnList order = at_place(reader_.file(), [&] {
      const Names wanted = wanted_among(names);
      return order_of(match_names(wanted, names), wanted, names, all);
    });
    for (std::size_t column = 0; column < upright_.size(); ++column) {
      SecretBuffer<double> values;
      for (const std::size_t row : order) {
        values.push_back(rows[row][column]);
      }
      Model model = model_of(upright_[column], values);
      take(model, reader_);
    }
  }

 private:
  Names wanted_among(const Names& found) const {
    Names each;
    for (std::size_t at = 0; clients_ > 1 && at < clients_ * columns_.size(); ++at) {
      each.push_back(
          fmt::format("{}@{}", columns_[at % columns_.size()], at / columns_.size() + 1));
    }
    const auto is_one_clients = [&](const std::string& name) {
      return name.find('@') != std::string::npos && std::ranges::count(columns_, name) == 0;
    };
    return clients_ > 1 && std::ranges::any_of(found, is_one_clients) ? each : columns_;
  }

  // The weights in the table's order, and then the intercept if there is one. Any other of the
  // `numbers` would be a part of the model that is left out.
  ColumnList order_of(const Matches& matches, const Names& wanted, const Names& found,
                      const ColumnList& numbers) {
    std::optional<std::size_t> intercept;
    for (const std::size_t other : without(numbers, matches)) {
      if (intercept || !is_one_of(found[other], {"intercept", "const", "bias"})) {
        const auto near = nearest_spelling(found[other], wanted);
        throw bad_input("has a weight for {}, which is no column of this setup",
                        in_quotes(found[other]))
            .with_hint(near ? suggest(found[other], {*near})
                            : "if it names the results, give it to --id-column");
      }
      intercept = other;
    }
    ColumnList order = all_found(matches, wanted, "weight for",
                                 "give it 0, or leave it out of the setup with --columns");
    has_intercept_ = intercept.has_value();
    if (intercept) {
      order.push_back(*intercept);
    }
    return order;
  }

  // The column whose cells are names of the table's columns, as in a pandas Series.
  std::optional<std::size_t> column_of_names(const input::Records& records) const {
    const std::vector<input::Words> rows = records.sample();
    for (std::size_t column = 0; column < std::min(records.names.size(), 2UL); ++column) {
      std::set<std::string> texts;
      for (const input::Words& row : rows) {
        if (column < row.size() && input::kind_of(row[column]) == input::CellKind::text) {
          texts.insert(input::cell_text(row[column]));
        }
      }
      const Names names(texts.begin(), texts.end());
      if (any_found(match_names(wanted_among(names), names))) {
        return column;
      }
    }
    return std::nullopt;
  }

  void look(const input::Records& records, input::Reading& reading) {
    reading = {options_, clients_ * columns_.size()};
    has_intercept_ = false;
    const TableColumns columns(records, options_);
    if (!columns.has_cells() || columns.numbers().empty()) {
      return;
    }
    const Names wanted = wanted_among(records.names);
    const Matches matches = columns.match(wanted);
    ColumnList numbers = columns.numbers();
    if (const auto names = any_found(matches) ? std::nullopt : column_of_names(records)) {
      std::erase(numbers, *names);
      upright_ = columns.names_of(numbers);
      reading.options.set("id-column", std::to_string(*names + 1));
      choose_columns(reading, numbers);
    } else if (columns.are_named()) {
      for (const std::size_t other : without(numbers, matches)) {
        if (!reading.options.has("id-column") &&
            is_one_of(records.names[other], {"class", "classes", "model"})) {
          reading.options.set("id-column", std::to_string(other + 1));
          std::erase(numbers, other);
        }
      }
      choose_columns(reading, order_of(matches, wanted, records.names, numbers));
    }
  }

  Model model_of(std::string name, std::span<const double> values) const {
    Model model{std::move(name), {}, has_intercept_ ? values.back() : 0};
    const auto weights = values.first(values.size() - (has_intercept_ ? 1 : 0));
    while (model.weights.size() < clients_ * columns_.size()) {
      model.weights.insert(model.weights.end(), weights.begin(), weights.end());
    }
    return model;
  }

  const Options& options_;
  const Names& columns_;
  std::size_t clients_;
  input::VectorReader reader_;
  bool has_intercept_ = false;
  Names upright_;  // The names of the models, if each is a column.
};

}  // namespace

void read_table_values(
    Call& call, const functions::TableLayout& table,
    const std::function<void(SecretBuffer<std::int64_t>&, const input::VectorReader&)>& take) {
  SecretBuffer<std::int64_t> units;
  for (Input& file : call.inputs) {
    std::set<std::string> unused;
    input::VectorReader reader(file.data(), call.options, table.names.size());
    reader.before_columns([&](const input::Records& records, input::Reading& reading) {
      reading = {call.options, table.names.size()};
      if (const TableColumns columns(records, call.options); columns.are_named()) {
        const Matches matches = columns.match(table.names);
        choose_columns(reading, all_found(matches, table.names, "column called",
                                          "setup took the names from its sample"));
        const Names others = columns.names_of(without(columns.numbers(), matches));
        unused.insert(others.begin(), others.end());
      }
    });
    while (reader.next()) {
      units.clear();
      for (const double value : reader.reals()) {
        const double range = table.ranges[units.size()];
        if (std::abs(value) > range) {
          throw bad_input("{}: {} is outside the range of the column {}, which is -{} to {}",
                          reader.place(), value, in_quotes(table.names[units.size()]), range, range)
              .with_hint("a wider range takes a new setup, from a sample that has such a value");
        }
        if (value != 1 && std::ranges::binary_search(table.constants, units.size())) {
          throw bad_input("{}: {} is a column of ones, and cannot hold {}", reader.place(),
                          in_quotes(table.names[units.size()]), value)
              .with_hint("keygen takes it as known; set up from a sample in which it varies");
        }
        units.push_back(std::llrint(value / range * functions::units_in_range));
      }
      take(units, reader);
    }
    if (!unused.empty()) {
      call.console.note(fmt::format("{}: left out {}, which the setup has no column for",
                                    file.name(), some_of({unused.begin(), unused.end()})));
    }
  }
}

void read_models(Call& call, const functions::TableLayout& table, std::size_t clients,
                 const std::function<void(Model&, const input::VectorReader&)>& take) {
  for (Input& file : call.inputs) {
    ModelFile(file.data(), call.options, table.names, clients).read(take);
  }
}

}  // namespace fetool
