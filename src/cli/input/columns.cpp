#include "cli/input/columns.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "cli/input/limits.hpp"
#include "core/base/text.hpp"

namespace fetool::input {
namespace {

// "e12" is the stem "e" and the number 12.
std::pair<std::string_view, std::optional<std::int64_t>> stem_and_number(std::string_view name) {
  const std::size_t stem = name.find_last_not_of("0123456789") + 1;
  return {name.substr(0, stem), parse_integer(name.substr(stem))};
}

ColumnList column_range(std::string_view from, std::string_view to, const Names& names) {
  const auto [stem, first] = stem_and_number(from);
  const auto [other_stem, last] = stem_and_number(to);
  std::map<std::int64_t, std::size_t> family;
  // No position is 0, so 0-127 is a range of pandas' names.
  for (std::size_t column = 0; column < names.size() && first && (!stem.empty() || first == 0);
       ++column) {
    const auto [its_stem, number] = stem_and_number(names[column]);
    if (its_stem == stem && stem == other_stem && number >= std::min(first, last) &&
        number <= std::max(first, last)) {
      family.emplace(number.value_or(-1), column);
    }
  }
  ColumnList columns;
  bool is_backwards = first > last;
  if (first && last && family.contains(*first) && family.contains(*last)) {
    std::ranges::copy(std::views::values(family), std::back_inserter(columns));
  } else {
    const std::array ends{named_column(from, names), named_column(to, names)};
    std::ranges::copy(std::views::iota(std::ranges::min(ends), std::ranges::max(ends) + 1),
                      std::back_inserter(columns));
    is_backwards = ends[0] > ends[1];
  }
  return is_backwards ? ColumnList(columns.rbegin(), columns.rend()) : columns;
}

// "2-5,7", as --columns takes it.
std::string positions_text(const ColumnList& columns) {
  Names runs;
  for (std::size_t start = 0, end = 0; start < columns.size(); start = ++end) {
    while (end + 1 < columns.size() && columns[end + 1] == columns[end] + 1) {
      ++end;
    }
    runs.push_back(std::to_string(columns[start] + 1) +
                   (start == end ? "" : fmt::format("-{}", columns[end] + 1)));
  }
  return join(runs, ",");
}

class ColumnFinder {
 public:
  ColumnFinder(const Records& records, std::optional<std::size_t> length, const Options& options)
      : names_(records.names),
        length_(length),
        options_(options),
        is_table_(records.kind == Records::Kind::table),
        tallies_(names_.size()),
        counts_rows_(counts_rows(records.sample())) {
    for (const Words& row : records.sample()) {
      for (std::size_t column = 0; column < std::min(row.size(), names_.size()); ++column) {
        const CellKind kind = kind_of(row[column]);
        Tally& tally = tallies_[column];
        tally.texts += kind == CellKind::text ? 1 : 0;
        tally.numbers += kind == CellKind::integer || kind == CellKind::fraction ? 1 : 0;
        tally.has_missing |= kind == CellKind::missing;
        tally.list_length = kind == CellKind::list && tally.list_length == 0
                                ? values_in(row[column])
                                : tally.list_length;
        tally.has_fractions |= kind == CellKind::fraction ||
                               (kind == CellKind::list && row[column].find('.') != nowhere);
      }
    }
    if (const auto stated = stated_id_column(options); stated && is_table_) {
      id_column_ = named_column(*stated, names_);
    }
    for (std::size_t column = 0; column < names_.size(); ++column) {
      const std::string& name = names_[column];
      tallies_[column].is_label = column == id_column_ || name == stated_id_column(options) ||
                                  (!tallies_[column].has_fractions && names_labels(name));
    }
  }

  Columns find(bool has_values) {
    Columns found{has_values ? values() : ColumnList{}};
    if (found.values.size() == 1) {
      const Tally& only = tallies_[found.values[0]];
      found.are_lists = only.list_length > 0 || (only.numbers == 0 && length_ != 1);
    }
    std::vector<bool> is_value(names_.size());
    std::ranges::for_each(found.values, [&](std::size_t column) { is_value[column] = true; });
    for (const std::size_t column : columns_where([&](auto at) { return !is_value[at]; })) {
      const Tally& tally = tallies_[column];
      found.labels.push_back(column);
      if (tally.texts > 0 || column == id_column_) {
        found.texts.push_back(column);
      } else if (is_table_ && tally.is_vacant() && !tally.is_label && !options_.has("columns")) {
        found.vacant.push_back(column);
      }
    }
    return found;
  }

 private:
  struct Tally {
    int texts = 0;
    int numbers = 0;
    std::size_t list_length = 0;
    bool has_missing = false;
    bool has_fractions = false;
    bool is_label = false;  // By the user's word, or by its name and what it holds.

    bool is_vacant() const { return texts + numbers == 0 && list_length == 0; }
  };

  ColumnList columns_where(const std::function<bool(std::size_t)>& test) const {
    ColumnList columns;
    std::ranges::copy_if(std::views::iota(0UL, names_.size()), std::back_inserter(columns), test);
    return columns;
  }

  // From the first column that passes to the last. Text between them is a fault, not a label.
  ColumnList span_where(const std::function<bool(const Tally&)>& test) const {
    const auto may_be_value = [&](std::size_t at) {
      return !tallies_[at].is_label && tallies_[at].list_length == 0;
    };
    const ColumnList ends =
        columns_where([&](auto at) { return may_be_value(at) && test(tallies_[at]); });
    return !is_table_ || ends.empty() ? ends : columns_where([&](auto at) {
      return at >= ends.front() && at <= ends.back() && may_be_value(at);
    });
  }

  ColumnList number_columns() const {
    const auto is_numbers = [](const Tally& tally) {
      return (tally.numbers > 0 || tally.has_missing) && tally.numbers >= tally.texts;
    };
    // Ids such as 007 and ann may share the first column, and a column may be empty or damaged.
    const std::array spans{
        span_where(is_numbers), span_where([&](auto& tally) {
          return is_numbers(tally) && (&tally != tallies_.data() || tally.texts == 0);
        }),
        span_where([](auto& tally) { return tally.numbers > 0 || tally.texts == 0; })};
    const auto* const fitting = std::ranges::find(spans, length_, &ColumnList::size);
    return fitting == spans.end() ? spans[0] : *fitting;
  }

  ColumnList values() {
    if (const auto stated = options_.text("columns")) {
      return named_columns(*stated, names_);
    }
    const std::string path = "." + options_.text("array").value_or("");
    ColumnList stated = columns_where(
        [&](auto at) { return !names_[at].empty() && path.ends_with("." + names_[at]); });
    if (stated.size() == 1) {
      return stated;
    }
    const ColumnList numbers = number_columns();
    const ColumnList lists = columns_where([&](std::size_t at) {
      const Tally& tally = tallies_[at];
      return !tally.is_label &&
             (tally.list_length > 0 || (tally.is_vacant() && names_vectors(names_[at]) &&
                                        !stem_and_number(names_[at]).second));
    });
    const bool are_whole =
        std::ranges::none_of(numbers, [&](auto at) { return tallies_[at].has_fractions; });
    std::vector<Candidate> candidates{{"", positions_text(numbers), numbers.size(), are_whole}};
    for (const std::size_t at : lists) {
      const std::string typed = candidates.size() < 64 ? typed_name(at, names_) : names_[at];
      candidates.push_back(
          {names_[at], typed, tallies_[at].list_length, !tallies_[at].has_fractions});
    }
    const std::size_t chosen = the_vector(
        candidates, length_, is_table_ || numbers.size() == length_ ? "columns" : "array");
    return chosen > 0 ? ColumnList{lists[chosen - 1]} : checked(numbers);
  }

  // Those that look like the middle one: by the stem of their names, or else by having fractions.
  ColumnList core_of(ColumnList columns) const {
    const auto look = [&](std::size_t at) {
      const auto [stem, number] = stem_and_number(names_[at]);
      return std::tuple(number ? stem : "", number.has_value(),
                        names_[at].empty() && tallies_[at].has_fractions);
    };
    const auto usual = look(columns[columns.size() / 2]);
    std::erase_if(columns, [&](std::size_t at) { return look(at) != usual; });
    return columns;
  }

  // The numbers, if none of them may be something else.
  ColumnList checked(const ColumnList& numbers) {
    refuse_if(numbers.empty(), Hint{"if a column or field does, name it with --columns"},
              "holds no vector");
    ColumnList core = core_of(numbers);
    // A pattern among fewer than eight columns may be chance.
    const bool is_telling =
        core.size() >= 8 && core.back() - core[0] + 1 == core.size() &&
        (stem_and_number(names_[core[0]]).second || core.size() + 1 == numbers.size());
    const bool has_strays = core != numbers && (length_ ? core.size() == length_ : is_telling);
    if (has_strays && is_telling && core[0] == 1 && names_[0].empty() && counts_rows_) {
      id_column_ = id_column_.value_or(0);
      return core;
    }
    const std::size_t length = length_.value_or(has_strays ? core.size() : numbers.size());
    if (numbers.size() == length || numbers.size() == 1) {
      refuse_disorder(core == numbers ? core : ColumnList{0});
      return numbers;
    }
    refuse_if(names_.size() < length,
              Hint{"if it was split wrongly, see --delimiter, --decimal and --skip-lines"},
              "has {} values, not {}", numbers.size(), length);
    const std::size_t first = std::min(numbers[0], names_.size() - length);
    const std::string example =
        has_strays ? positions_text(core) : fmt::format("{}-{}", first + 1, first + length);
    throw bad_input("has {} values, {} {}", numbers.size(),
                    length_ ? "not" : "but the vector may have", length)
        .with_hint("name its columns, as in --columns " + example +
                   ", and any ids with --id-column");
  }

  // Sorting by name leaves e0, e1, e10, e100, which may or may not be the order that is meant.
  void refuse_disorder(const ColumnList& family) const {
    const auto number = [&](std::size_t at) { return stem_and_number(names_[at]).second; };
    const auto [first, last] = std::ranges::minmax(family, {}, number);
    if (!std::ranges::is_sorted(family, {}, number) && number(first) <= 1 &&
        *number(last) - *number(first) < std::ssize(family)) {
      const std::string by_number =
          ", and " + choices("columns", {names_[first] + "-" + names_[last]}) + " by number";
      throw bad_input("the columns' names are numbered out of order")
          .with_hint("--columns " + positions_text(family) + " takes them as they stand" +
                     (names_[first] == "1" ? "" : by_number));
    }
  }

  const Names& names_;
  std::optional<std::size_t> length_;
  const Options& options_;
  bool is_table_;
  std::vector<Tally> tallies_;
  std::optional<std::size_t> id_column_;
  bool counts_rows_;
};

}  // namespace

std::size_t the_vector(std::span<const Candidate> candidates, std::optional<std::size_t> length,
                       std::string_view option) {
  const auto is_named = [](const Candidate& one) { return names_vectors(one.name); };
  const auto likeliest = std::ranges::max_element(
      candidates, {}, [&](const Candidate& one) { return std::pair(is_named(one), one.length); });
  const auto fits = [&](const Candidate& one) {
    return length ? one.length == length : one.length > 1 && is_named(one) == is_named(*likeliest);
  };
  const bool named_fits =
      std::ranges::any_of(candidates, [&](auto& one) { return is_named(one) && fits(one); });
  const bool fractions_fit =
      std::ranges::any_of(candidates, [&](auto& one) { return !one.is_whole && fits(one); });
  std::size_t chosen = likeliest - candidates.begin();
  Names left;
  for (const Candidate& one : candidates) {
    // A box beside an embedding is told by two of these three signs.
    const std::array signs{is_named(*likeliest) || !length, names_boxes(one.name),
                           one.is_whole && fractions_fit};
    // What is named as a vector stays in even if it is damaged, unless another such fits.
    if (is_named(one) ? fits(one) || !named_fits
                      : fits(one) && std::ranges::count(signs, true) < 2) {
      chosen = &one - candidates.data();
      left.push_back(one.typed);
    }
  }
  refuse_doubt("vector", option, left);
  return chosen;
}

bool counts_rows(std::span<const Words> rows) {
  const auto skips = [](const Words& row, const Words& below) {
    const auto number = parse_integer(below.empty() ? "" : unquoted(below[0]));
    return number <= 0 || parse_integer(unquoted(row[0])) != *number - 1;
  };
  return rows.size() > 1 && std::ranges::adjacent_find(rows, skips) == rows.end();
}

ColumnList named_columns(std::string_view list, const Names& names) {
  const auto is_name = [&](std::string_view item) { return std::ranges::count(names, item) > 0; };
  Words items{list};
  if (!is_name(list) && list.find(',') != nowhere) {
    split_list(list, items);
  }
  ColumnList columns;
  for (const std::string_view item : items) {
    // Of "e-0-e-127", the dash after a name.
    std::size_t dash = item.find('-', 1);
    for (std::size_t at = dash; at != nowhere; at = item.find('-', at + 1)) {
      dash = is_name(item.substr(0, at)) ? at : dash;
    }
    std::ranges::copy(dash == nowhere || is_name(item)
                          ? ColumnList{named_column(item, names)}
                          : column_range(item.substr(0, dash), item.substr(dash + 1), names),
                      std::back_inserter(columns));
    refuse_if(columns.size() > limits::vector_length, "--columns names too many");
  }
  return columns;
}

Columns find_columns(const Records& records, std::optional<std::size_t> length,
                     const Options& options) {
  Columns columns = ColumnFinder(records, length, options).find(!records.element);
  columns.texts.resize(records.kind == Records::Kind::json ? 0 : columns.texts.size());
  return columns;
}

}  // namespace fetool::input
