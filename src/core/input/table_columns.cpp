// Tells the columns of values from those of ids, row numbers and remarks.

#include <algorithm>

#include "core/base/text.hpp"
#include "core/input/column_names.hpp"
#include "core/input/table_sample.hpp"

namespace fetool::input {
namespace {

struct Tally {
  int texts = 0;
  int numbers = 0;
  int fractions = 0;
  int lists = 0;
};

class ColumnFinder {
 public:
  ColumnFinder(const std::string& place, const std::vector<std::string>& names,
               std::span<const Words> records, const Expectation& expected)
      : place_(place),
        names_(names),
        first_(records.front()),
        expected_(expected),
        tallies_(std::max(names.size(), first_.size())) {
    for (const Words& record : records) {
      for (std::size_t column = 0; column < std::min(record.size(), width()); ++column) {
        const CellKind kind = kind_of(record[column]);
        Tally& tally = tallies_[column];
        tally.texts += kind == CellKind::text ? 1 : 0;
        tally.numbers += is_numeric(kind) ? 1 : 0;
        tally.fractions += kind == CellKind::fraction ? 1 : 0;
        tally.lists += kind == CellKind::list ? 1 : 0;
      }
    }
  }

  TableColumns find() {
    const auto stated_id = expected_.id_column();
    ids_ = stated_id ? ColumnList{named_column(place_, *stated_id, names_, width())}
                     : best_id_names(names_);
    std::erase_if(ids_, [&](std::size_t column) { return tallies_[column].lists > 0; });
    TableColumns columns{.width = width()};
    if (const auto stated = expected_.options.text("columns")) {
      columns.values = named_columns(place_, *stated, names_, width());
    } else {
      columns.values = list_column().value_or(ColumnList{});
    }
    if (columns.values.empty()) {
      columns.values = number_columns();
      check_column_order(place_, names_, columns.values);
    }
    columns.is_list = columns.values.size() == 1 && tallies_[columns.values[0]].lists > 0;
    if (ids_.empty()) {
      const std::size_t first = std::ranges::min(columns.values);
      const std::size_t last = std::ranges::max(columns.values);
      ids_ = columns_where([&](std::size_t column) {
        return tallies_[column].texts > 0 && (column < first || column > last);
      });
    }
    columns.ids = ids_;
    return columns;
  }

 private:
  std::size_t width() const { return tallies_.size(); }

  template <class Test>
  ColumnList columns_where(Test test) const {
    ColumnList columns;
    for (std::size_t column = 0; column < width(); ++column) {
      if (test(column)) {
        columns.push_back(column);
      }
    }
    return columns;
  }

  // By its name, or by the user's word, the column holds no values.
  bool is_label(std::size_t column) const {
    if (std::ranges::binary_search(ids_, column)) {
      return true;
    }
    return column < names_.size() && tallies_[column].fractions == 0 &&
           (id_rank(names_[column]) || names_row_numbers(names_[column]));
  }

  std::optional<ColumnList> list_column() const {
    const std::size_t numbers = columns_where([&](std::size_t column) {
                                  return tallies_[column].numbers > 0 && !is_label(column);
                                }).size();
    // A short list beside many numbers is something else, such as a face's bounding box.
    ColumnList lists = columns_where([&](std::size_t column) {
      Words words;
      if (tallies_[column].lists > 0 && column < first_.size()) {
        split_cell(first_[column], words);
      }
      return tallies_[column].lists > 0 &&
             (words.size() == expected_.length || words.size() >= numbers);
    });
    const auto is_named = [&](std::size_t column) {
      return column < names_.size() && names_vectors(names_[column]);
    };
    if (std::ranges::any_of(lists, is_named)) {
      std::erase_if(lists, std::not_fn(is_named));
    }
    if (lists.size() > 1) {
      throw bad_input("{}: columns {} and {} both hold vectors", place_, lists[0] + 1, lists[1] + 1)
          .with_hint("choose one with --columns");
    }
    return lists.empty() ? std::nullopt : std::optional(lists);
  }

  // From the first column of numbers to the last. Text between them is a fault, not a label.
  ColumnList number_columns() {
    const auto span_of = [&](auto holds_values) {
      const ColumnList ends = columns_where(
          [&](std::size_t column) { return !is_label(column) && holds_values(tallies_[column]); });
      return columns_where([&](std::size_t column) {
        return !ends.empty() && column >= ends.front() && column <= ends.back() &&
               !is_label(column);
      });
    };
    const ColumnList all = span_of([](Tally) { return true; });
    const ColumnList pure =
        span_of([](Tally tally) { return tally.numbers > 0 && tally.texts == 0; });
    ColumnList most =
        span_of([](Tally tally) { return tally.numbers >= std::max(tally.texts, 1); });
    if (most.empty() || (names_.empty() && all.size() == expected_.length)) {
      return all.empty() ? ColumnList{width() - 1} : all;
    }
    if (most.size() == expected_.length) {
      return most;
    }
    return pure.size() == expected_.length ? pure : without_strays(std::move(most));
  }

  // Drops numbers that are plainly no part of the vector, if the known length agrees.
  ColumnList without_strays(ColumnList columns) {
    ColumnList core =
        names_.empty() ? without_whole_edge(columns) : largest_family(names_, columns);
    if (core.size() == columns.size()) {
      return columns;
    }
    const std::size_t stray = core.front() == columns.front() ? columns.back() : columns.front();
    if (core.size() == expected_.length) {
      if (names_.empty() && ids_.empty() && columns.size() == width()) {
        ids_ = {stray};
      }
      return core;
    }
    if (!expected_.length && core.size() >= telling_width) {
      throw bad_input("{}: column {} is unlike the rest, and may be no part of the vector", place_,
                      stray + 1)
          .with_hint(fmt::format("name the vector's columns, as in --columns {}-{}, and any ids "
                                 "with --id-column",
                                 core.front() + 1, core.back() + 1));
    }
    return columns;
  }

  // Whole numbers at one edge of many fractions.
  ColumnList without_whole_edge(const ColumnList& columns) const {
    ColumnList core = columns;
    std::erase_if(core, [&](std::size_t column) { return tallies_[column].fractions == 0; });
    const bool at_edge = core.size() >= telling_width && core.size() + 1 == columns.size() &&
                         (core.front() != columns.front() || core.back() != columns.back());
    return at_edge ? core : columns;
  }

  const std::string& place_;
  const std::vector<std::string>& names_;
  const Words& first_;
  const Expectation& expected_;
  std::vector<Tally> tallies_;
  ColumnList ids_;
};

}  // namespace

TableColumns find_columns(const std::string& place, const std::vector<std::string>& names,
                          std::span<const Words> records, const Expectation& expected) {
  return ColumnFinder(place, names, records, expected).find();
}

}  // namespace fetool::input
