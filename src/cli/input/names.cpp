#include "cli/input/names.hpp"

#include <algorithm>

#include "cli/input/limits.hpp"
#include "core/base/text.hpp"
#include "core/store/id_rules.hpp"

namespace fetool::input {

bool names_vectors(std::string_view name) {
  const std::string word = folded(name);
  return word == "rep" || word == "reps" || word.starts_with("emb") ||
         std::ranges::any_of(std::array{"embed", "vec", "feature", "descriptor", "encoding",
                                        "represent", "template", "value"},
                             [&](const char* part) { return word.find(part) != nowhere; });
}

bool names_boxes(std::string_view name) {
  const std::string word = folded(name);
  return word.ends_with("box") || word.ends_with("boxes") || word == "facialarea";
}

bool names_row_numbers(std::string_view name) {
  const std::string word = folded(name);
  return word.starts_with("unnamed") || word == "index" || word == "idx" || word == "row";
}

bool share_first_word(std::string_view name, std::string_view other) {
  const std::size_t mark = name.find_first_of("_-./ ");
  return mark != nowhere && other.starts_with(name.substr(0, mark + 1));
}

std::optional<std::size_t> id_rank(std::string_view name) {
  std::string word = folded(name);
  word.resize(word.size() - (word.ends_with('s') ? 1 : 0));
  const auto is_person = [&](const std::string& ending) {
    return std::ranges::any_of(std::array{"subject", "person", "identity", "user", "label"},
                               [&](const char* who) { return word == who + ending; });
  };
  const std::array ranks{
      word == "id",
      is_person("id"),
      word == "name" || word == "fullname" || is_person("name"),
      word != "label" && (is_person("") || word == "identitie"),
      word == "label",
      name.ends_with("Id") || (word.ends_with("id") && name.find_last_of("_ .") + 3 == name.size()),
      name == key_name,
      word == "file" || word == "filename" || word == "image" || word.ends_with("path")};
  const std::size_t rank = std::ranges::find(ranks, true) - ranks.begin();
  return rank <= file_rank ? std::optional(rank) : std::nullopt;
}

std::size_t named_column(std::string_view name, const Names& names) {
  // A number is a position even where pandas has named the columns by numbers, from 0.
  if (const auto number = parse_integer(name)) {
    refuse_if(*number < 1 || *number > std::ssize(names),
              "has no column {}; its columns are 1 to {}", *number, names.size());
    return *number - 1;
  }
  auto found = std::ranges::find(names, name);
  found = found == names.end() ? std::ranges::find(names, folded(name), folded) : found;
  if (found == names.end() || found->empty()) {
    const std::string near = nearest_spelling(name, names).value_or("");
    throw bad_input("has no column or field called {}", in_quotes(name))
        .with_hint(near.empty() ? "one can also be given by number, from 1"
                                : suggest(name, {near}));
  }
  return found - names.begin();
}

std::string typed_name(std::size_t column, const Names& names) {
  const std::string& name = names[column];
  const bool is_usable =
      !name.empty() && !parse_integer(name) && std::ranges::count(names, name) == 1;
  return is_usable ? name : std::to_string(column + 1);
}

std::string choices(std::string_view option, const Names& values) {
  Names typed;
  for (const std::string& value : std::span(values).first(std::min(values.size(), 4UL))) {
    std::string quoted = "'";
    for (const char letter : value) {
      quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    }
    const bool is_bare = std::ranges::all_of(value, [](std::uint8_t letter) {
      return std::isalnum(letter) != 0 || letter == '_' || (letter >= ',' && letter <= '.');
    });
    typed.push_back(fmt::format("--{} {}", option, is_bare ? value : quoted + "'"));
  }
  return join(typed, " or ");
}

void refuse_doubt(std::string_view what, std::string_view option, const Names& values) {
  if (values.size() > 1) {
    throw bad_input("{} and {} could each hold the {}", in_quotes(values[0]), in_quotes(values[1]),
                    what)
        .with_hint("choose one with " + choices(option, values) +
                   (option == "array" && what == "vector"
                        ? "; if they are people, take all with --array '*'"
                        : ""));
  }
}

std::optional<std::string> stated_id_column(const Options& options) {
  return options.has("ids") || options.has("labels") ? std::nullopt : options.text("id-column");
}

std::optional<std::size_t> id_column(const Names& names, const ColumnList& labels,
                                     const ColumnList& others) {
  ColumnList best = others;
  std::size_t best_rank = SIZE_MAX;
  for (const std::size_t column : labels) {
    if (const auto rank = id_rank(names[column]); rank && *rank <= best_rank) {
      // Of two with one name, the last.
      best.resize(*rank < best_rank || names[best.back()] == names[column] ? 0 : best.size());
      best.push_back(column);
      best_rank = *rank;
    }
  }
  if (best.size() > 1) {
    refuse_doubt("ids", "id-column", {typed_name(best[0], names), typed_name(best[1], names)});
  }
  return best.empty() ? std::nullopt : std::optional(best[0]);
}

Labels labels_of(const Records& record, const ColumnList& labels, const ColumnList& texts,
                 const Options& options) {
  Labels found;
  if (!options.has("id") && !options.has("ids") && !options.has("labels")) {
    const auto stated = options.text("id-column");
    const auto column = at_place(record.place(), [&] {
      return stated ? named_column(*stated, record.names) : id_column(record.names, labels, texts);
    });
    if (column) {
      found.id = record.text(*column);
      at_place(record.place(), [&] { store::check_id(*found.id); });
      return found;
    }
  }
  for (const std::size_t column : labels) {
    if (!record.cells[column].empty() && record.cells[column].size() <= store::longest_id) {
      found.all.emplace_back(
          record.names[column].empty() ? std::to_string(column + 1) : record.names[column],
          record.text(column));
    }
  }
  return found;
}

}  // namespace fetool::input
