#include "cli/functions/table_columns.hpp"

#include <algorithm>
#include <map>

#include "cli/input/columns.hpp"
#include "core/base/text.hpp"

namespace fetool {

Matches match_names(const input::Names& wanted, const input::Names& found) {
  std::multimap<std::string, std::size_t> exact;
  for (std::size_t at = 0; at < found.size(); ++at) {
    exact.emplace(found[at], at);
  }
  Matches matches(wanted.size());
  std::multimap<std::string, std::size_t> unmatched;
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    input::refuse_if(exact.count(wanted[at]) > 1, "names {} twice", in_quotes(wanted[at]));
    if (const auto entry = exact.extract(wanted[at])) {
      matches[at] = entry.mapped();
    } else {
      unmatched.emplace(folded(wanted[at]), at);
    }
  }
  std::multimap<std::string, std::size_t> left;
  for (const auto& [name, at] : exact) {
    left.emplace(folded(name), at);
  }
  for (const auto& [word, at] : unmatched) {
    if (!word.empty() && unmatched.count(word) == 1 && left.count(word) == 1) {
      matches[at] = left.find(word)->second;
    }
  }
  return matches;
}

TableColumns::TableColumns(const input::Records& records, const Options& given)
    : names_(&records.names), offered_(records.names), has_cells_(!records.element) {
  using enum input::CellKind;
  const std::vector<input::Words> rows = records.sample();
  const auto id = given.text("id-column");
  const std::size_t id_at = id && has_cells_ ? input::named_column(*id, offered_) : SIZE_MAX;
  for (std::size_t column = 0; column < offered_.size() && has_cells_; ++column) {
    std::map<input::CellKind, std::size_t> kinds;
    for (const input::Words& row : rows) {
      ++kinds[column < row.size() ? input::kind_of(row[column]) : empty];
    }
    has_cells_ = kinds[list] == 0;
    const bool is_label = kinds[fraction] == 0 && input::names_labels(offered_[column]);
    if (column == id_at) {
      offered_[column].clear();
    } else if (!is_label && kinds[text] <= kinds[integer] + kinds[fraction]) {
      numbers_.push_back(column);
    }
  }
  if (const auto stated = given.text("columns"); stated && has_cells_) {
    numbers_ = input::named_columns(*stated, records.names);
    offered_.assign(offered_.size(), "");
    for (const std::size_t column : numbers_) {
      offered_[column] = records.names[column];
    }
  }
}

input::Names TableColumns::names_of(const input::ColumnList& columns) const {
  input::Names names;
  for (const std::size_t column : columns) {
    names.push_back((*names_)[column]);
  }
  return names;
}

bool TableColumns::are_named() const {
  const input::Names names = names_of(numbers_);
  for (std::size_t at = 0; at < names.size() && has_cells_; ++at) {
    if (!names[at].empty() && names[at] != std::to_string(at)) {
      return true;
    }
  }
  return false;
}

Matches TableColumns::match(const input::Names& wanted) const {
  return match_names(wanted, offered_);
}

void choose_columns(input::Reading& reading, const input::ColumnList& columns) {
  input::Names positions;
  for (const std::size_t column : columns) {
    positions.push_back(std::to_string(column + 1));
  }
  reading.options.set("columns", join(positions, ","));
  reading.length = columns.size();
}

std::optional<std::string> row_id(const input::VectorReader& reader) {
  const input::Labels labels = reader.labels();
  for (const auto& [name, text] : labels.all) {
    if (input::names_row_numbers(name)) {
      return text;
    }
  }
  return labels.id;
}

std::string some_of(const input::Names& names) {
  constexpr std::size_t most_named = 6;
  input::Names quoted;
  for (const std::string& name : std::span(names).first(std::min(names.size(), most_named))) {
    quoted.push_back(in_quotes(name));
  }
  return join(quoted, ", ") +
         (names.size() > most_named ? fmt::format(" and {} more", names.size() - most_named) : "");
}

}  // namespace fetool
