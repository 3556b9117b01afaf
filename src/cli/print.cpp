#include "cli/print.hpp"

#include <algorithm>

#include "core/base/output_file.hpp"
#include "core/base/text.hpp"

namespace fetool::cli {
namespace {

std::string in_words(std::string name) {
  std::ranges::replace(name, '_', ' ');
  return name;
}

}  // namespace

std::string format_table(const Table& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      line += fmt::format("{:{}}  ", escape_unprintable(row[column]), widths[column]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string plain_text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : json_line(value);
}

Table description_rows(const Description& description) {
  Table rows;
  for (const auto& fact : description.facts.items()) {
    rows.push_back({in_words(fact.key()), plain_text(fact.value())});
  }
  for (const auto& size : description.sizes.items()) {
    rows.push_back({in_words(size.key()), human_size(size.value().get<std::uint64_t>())});
  }
  return rows;
}

Json description_to_json(const Description& description) {
  Json object = description.facts;
  object["bytes"] = description.sizes;
  return object;
}

void print(const std::string& text) {
  OutputFile standard("-", {});
  standard.write(bytes_of(text));
  standard.commit();
}

void print_json(const Json& object) {
  print(json_line(object) + '\n');
}

}  // namespace fetool::cli
