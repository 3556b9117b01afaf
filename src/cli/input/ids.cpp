#include "cli/input/ids.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/base/text.hpp"
#include "core/store/id_rules.hpp"

namespace fetool::input {
namespace {

// How a column of the templates compares with one of the file of ids.
struct Pairing {
  std::size_t column;         // In that file.
  ColumnList rows;            // Its row for each template, as far as there is one.
  bool is_unique = true;      // No value is in that file twice.
  bool shares_text = false;   // Numbers may be the same by chance.
  bool is_misplaced = false;  // A shared value is not where the files' order would have it.
  std::optional<std::string> unmatched;

  Pairing(const Names& keys, const Names& cells, std::size_t its_column) : column(its_column) {
    std::unordered_map<std::string_view, std::size_t> row_of;
    for (std::size_t row = 0; row < cells.size(); ++row) {
      is_unique &= cells[row].empty() || row_of.emplace(cells[row], row).second;
    }
    for (std::size_t index = 0; index < keys.size(); ++index) {
      if (const auto found = row_of.find(keys[index]); found != row_of.end()) {
        rows.push_back(found->second);
        shares_text = shares_text || kind_of(keys[index]) == CellKind::text;
        is_misplaced |= index >= cells.size() || cells[index] != keys[index];
      } else if (!unmatched) {
        unmatched = keys[index];
      }
    }
  }

  bool joins() const { return is_unique && !unmatched; }
  Error conflict(const std::string& name) const {
    return bad_input("shares the column {} with the templates, but {}", in_quotes(name),
                     unmatched ? "has no row for " + in_quotes(*unmatched) : "in another order")
        .with_hint((joins() ? choices("join-on", {name}) + " joins on it; " : "") +
                   "--join-on none pairs the rows in their order");
  }
};

bool names_people(std::string_view name) {
  return id_rank(name).value_or(file_rank) < file_rank - 2;
}

// Two keys must agree. One that names people is better kept for the ids.
Pairing better_of(const Pairing& first, const Pairing& second, const Names& names) {
  if (first.rows != second.rows) {
    refuse_doubt("key", "join-on", {names[first.column], names[second.column]});
  }
  return names_people(names[second.column]) ? first : second;
}

// The pairing by which the file is joined, or nothing if its order stands. Columns are shared if
// they have one name, or text in common.
std::optional<Pairing> find_join(const LabelTable& templates, const IdFile& listed,
                                 const std::optional<std::string>& stated) {
  const Names& names = listed.names;
  const std::size_t chosen = stated ? named_column(*stated, names) : nowhere;
  std::optional<Pairing> join;
  std::optional<Error> conflict;
  for (std::size_t pair = 0; pair < templates.names.size() * names.size(); ++pair) {
    const std::size_t column = pair % names.size();
    const std::string& name = names[column];
    Pairing pairing(templates.cells[pair / names.size()], listed.cells[column], column);
    const bool has_one_name =
        !parse_integer(name) && folded(name) == folded(templates.names[pair / names.size()]);
    const bool is_shared = stated ? column == chosen && (pairing.joins() || has_one_name)
                                  : has_one_name || pairing.shares_text;
    // Names may be new ones for the same people, but a key must have a row for each.
    const bool lacks_rows = pairing.unmatched && pairing.is_unique && has_one_name &&
                            !names_people(name) && !names_row_numbers(name);
    // The index of a pandas table may have been made anew since the other was shuffled.
    if (is_shared && pairing.joins() && (stated || !folded(name).starts_with("unnamed"))) {
      join = join ? better_of(*join, pairing, names) : pairing;
    } else if (is_shared && (pairing.is_misplaced || lacks_rows)) {
      conflict = pairing.conflict(name);
    }
  }
  if (!join && (conflict || stated)) {
    throw conflict.value_or(
        bad_input("its column {} is no key of the templates", in_quotes(stated.value_or(""))));
  }
  return join;
}

// With a file for each template, its path is a key too, and so are its last one or two parts.
void add_path_keys(LabelTable& templates, const Names& files) {
  for (std::size_t parts = 0; parts < 3; ++parts) {
    templates.names.emplace_back();
    for (std::string& path : templates.cells.emplace_back(files)) {
      const std::size_t slash = parts == 0 ? nowhere : path.rfind('/');
      path.erase(
          0,
          (parts == 2 && slash != nowhere && slash > 0 ? path.rfind('/', slash - 1) : slash) + 1);
    }
  }
}

// A key that is named as ids are may be the id, or stand for the name beside it.
std::size_t id_column_beside(const IdFile& listed, std::size_t key) {
  const Names& names = listed.names;
  if (id_rank(names[key]).value_or(file_rank) >= file_rank - 1) {
    return listed.id_column(key);
  }
  const std::size_t column = listed.id_column();
  const auto other = std::ranges::find_if(
      names, [&](auto& name) { return names_people(name) && name != names[key]; });
  if (column == key && !listed.stated && other != names.end()) {
    at_place(listed.file, [&] { refuse_doubt("ids", "id-column", {*other, names[key]}); });
  }
  return column;
}

}  // namespace

TemplateIds::TemplateIds(const Options& options, std::string option)
    : options_(options), option_(std::move(option)) {
  if (options.has("id") && options.has(option_)) {
    throw usage_error("give --id or --ids, not both");
  }
}

void TemplateIds::add(const std::string& file, const Labels& labels) {
  if (files_.empty() || files_.back() != file) {
    files_.push_back(file);
  }
  labels_.add(options_.has(option_) ? labels.all : Labels{}.all);
  if (labels.id) {
    own_.push_back(*labels.id);
  } else if (!options_.has(option_) && !options_.has("id")) {
    Names names;
    for (const auto& [name, text] : labels.all) {
      names.insert(values_in(text) == 0 ? names.begin() : names.end(),
                   kind_of(text) == CellKind::fraction ? 0 : 1, name);
    }
    throw usage_error("{}: template {} has no id, so {} is required", file, labels_.rows,
                      option_ == "ids" ? "--id or --ids" : "--labels")
        .with_hint(
            names.empty() ? "" : "if the file has ids, name them: " + choices("id-column", names));
  }
}

Names TemplateIds::take() {
  const std::size_t count = labels_.rows;
  if (const auto id = options_.text("id")) {
    at_place("--id", [&] { store::check_id(*id); });
    Names all(count, *id);
    return all;
  }
  if (!options_.has(option_)) {
    return std::move(own_);
  }
  if (files_.size() == count) {
    add_path_keys(labels_, files_);
  }
  Source source = Source::open(*options_.text(option_));
  const IdFile listed(source, options_);
  files_ = {listed.file};
  const auto stated = options_.text("join-on");
  const auto join = at_place(origin(), [&] {
    return stated == "none" ? std::nullopt : find_join(labels_, listed, stated);
  });
  const std::size_t column = join ? id_column_beside(listed, join->column) : listed.id_column();
  const std::string noun = option_.substr(0, option_.size() - 1);
  if (listed.rows != count && (!join || join->column == column)) {
    throw bad_input("{}: has {} for {}", origin(), count_of(listed.rows, noun),
                    count_of(count, "template"))
        .with_hint(fmt::format("its first {} is {}; a file may have one line of header, and "
                               "--ids-header yes or no says whether it does",
                               noun, in_quotes(listed.cells[column][0])));
  }
  Names ids;
  while (ids.size() < count) {
    ids.push_back(listed.id(join ? join->rows[ids.size()] : ids.size(), column));
  }
  return ids;
}

}  // namespace fetool::input
