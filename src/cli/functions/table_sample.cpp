#include "cli/functions/table_sample.hpp"

#include <algorithm>
#include <cmath>

#include "cli/functions/table_columns.hpp"

namespace fetool {
namespace {

// Any other column may keep one value by chance, as in the head of a sorted file.
bool names_ones(std::string_view name) {
  constexpr std::array words{"const", "constant", "intercept", "bias", "one", "ones"};
  return std::ranges::count(words, folded(name)) > 0;
}

struct Extremes {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
};

}  // namespace

const OptionSpecs& like_options() {
  static const OptionSpecs specs = [] {
    OptionSpecs all = OptionSpecs{like_option} + input::reading_options();
    std::erase_if(all, [](const OptionSpec& spec) {
      return spec.name == "ids-header" || spec.name == "join-on" || spec.name == "allow-no-face";
    });
    return all;
  }();
  return specs;
}

functions::TableLayout read_sample(const Options& options) {
  Source source = Source::open(*options.text(like_option.name));
  functions::TableLayout table;
  input::VectorReader reader(source, options, std::nullopt);
  reader.before_columns([&](const input::Records& records, input::Reading& reading) {
    const TableColumns columns(records, options);
    if (columns.are_named() && table.names.empty()) {
      table.names = columns.names_of(columns.numbers());
    }
    if (columns.are_named() || (columns.has_cells() && columns.numbers().size() == 1)) {
      choose_columns(reading, columns.numbers());
    }
  });
  std::vector<Extremes> seen;
  while (reader.next()) {
    const auto values = reader.reals();
    input::refuse_if(values.size() > functions::most_columns,
                     "{}: has {} columns, and a table may have {}", source.name(), values.size(),
                     functions::most_columns);
    seen.resize(values.size());
    for (std::size_t column = 0; column < values.size(); ++column) {
      seen[column] = {std::min(seen[column].least, values[column]),
                      std::max(seen[column].most, values[column])};
    }
  }
  while (table.names.size() < seen.size()) {
    table.names.push_back(std::to_string(table.names.size()));
  }
  for (std::uint32_t column = 0; column < seen.size(); ++column) {
    const auto [least, most] = seen[column];
    table.ranges.push_back(functions::TableLayout::range_for(std::max(-least, most)));
    if (least == 1 && most == 1 && names_ones(table.names[column])) {
      table.constants.push_back(column);
    }
  }
  if (table.constants.size() == seen.size()) {
    table.constants.clear();
  }
  return at_place(source.name(),
                  [&] { return functions::TableLayout::from_json(table.to_json()); });
}

}  // namespace fetool
