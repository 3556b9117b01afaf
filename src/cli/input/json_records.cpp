// Flattens JSON into records. An object is either a record, of which one field may lead further
// down, or a map from ids to what is sought. The lists beside a series are its other columns.

#include <algorithm>
#include <map>
#include <ranges>

#include "cli/input/json.hpp"
#include "core/base/text.hpp"

namespace fetool::input {
namespace {

using Cell = std::pair<std::string_view, std::string_view>;

// What is left of a path such as "faces.vec" below the field `name`.
std::string_view path_below(std::string_view path, std::string_view name) {
  const std::string_view rest = path.substr(std::min(name.size(), path.size()));
  const bool is_next = !name.empty() && path.starts_with(name) && (rest.empty() || rest[0] == '.');
  return is_next ? rest.substr(rest.empty() ? 0 : 1) : path;
}

// Where the search stands.
struct Trail {
  std::string_view name;   // Of the field. Items of an array, and entries of a map, have its name.
  std::string_view path;   // What is left of --array.
  bool is_record = false;  // As one of a series is, or what has an id above it.
  std::vector<Cell> cells;
  const Field* parent = nullptr;  // The record that the field is of.
};

class JsonRecords final : public Records {
 public:
  JsonRecords(TextStream text, Sought sought, const std::string& path)
      : Records(Kind::json),
        json_(std::move(text), sought.has_lists),
        sought_(std::move(sought)),
        takes_keys_(path.ends_with('*')),
        path_(takes_keys_ ? path.substr(0, std::max(path.size(), 2UL) - 2) : path) {
    hint = "if another field holds the vector, name it with --array; a table must go row by row";
  }

  bool next() override {
    for (++index_; index_ >= found_.size(); index_ = 0) {
      found_.clear();
      if (value_ = json_.next(); value_ == nullptr) {
        return false;
      }
      // If none has the right length, the longest is meant. If there is no list, the numbers are.
      length_ = sought_.length.value_or(SIZE_MAX);
      length_ = holds(*value_, "", "") ? length_ : longest(*value_, "");
      visit(*value_, {"", path_, json_.is_listed()});
    }
    const auto& [field, record] = found_[index_];
    has_new_names = !std::ranges::equal(std::views::keys(record), names);
    names.resize(record.size());
    cells.resize(record.size());
    std::ranges::copy(std::views::keys(record), names.begin());
    std::ranges::copy(std::views::values(record), cells.begin());
    line = field->stream->line_of(field->written());
    return true;
  }

  std::string place() const override { return found_[index_].first->place(); }
  std::string place_of(std::size_t /*column*/, std::string_view word) const override {
    const std::string_view all = value_->written();
    const bool is_written =
        std::less_equal()(all.begin(), word.data()) && std::less()(word.data(), all.end());
    return is_written ? value_->stream->column_place(word) : place();
  }

 private:
  std::size_t longest(const Field& field, std::string_view name) const {
    std::size_t size = sought_.size(field, name);
    for (const Field& inner : size > 0 ? std::span<const Field>() : field.fields) {
      size = std::max(size, names_boxes(inner.name)
                                ? 0
                                : longest(inner, inner.name.empty() ? name : inner.name));
    }
    return size;
  }

  // Until the `path` is met, only that counts.
  bool holds(const Field& field, std::string_view name, std::string_view path) const {
    if (const std::size_t size = path.empty() ? sought_.size(field, name) : 0; size > 0) {
      return size == length_;
    }
    return std::ranges::any_of(field.fields, [&](const Field& inner) {
      if (!path.empty()) {
        return path == inner.name || holds(inner, "", path_below(path, inner.name));
      }
      const bool is_number = length_ == 0 && inner.is_scalar() && values_in(inner.cell()) == 1;
      return is_number ? !names_labels(inner.name)
                       : !names_boxes(inner.name) &&
                             holds(inner, inner.name.empty() ? name : inner.name, "");
    });
  }

  std::vector<const Field*> holders_in(const Field& object, std::string_view path) const {
    std::vector<const Field*> holders;
    for (const Field& field : object.fields) {
      if (path_below(path, field.name) != path) {
        return {&field};
      }
      if (!names_boxes(field.name) && holds(field, field.name, path)) {
        holders.push_back(&field);
      }
    }
    return holders;
  }

  // What is sought, an array of such, or the gap where one might be.
  bool is_plain(const Field& field) const {
    return sought_.size(field, "") > 0 || field.is_null() || field.kind == Field::Kind::list ||
           (field.kind == Field::Kind::array && !field.fields.empty() && is_plain(field.fields[0]));
  }

  // Its entries are all alike, and few of them are named as fields would be.
  bool is_map(const Field& object, const Trail& trail) const {
    const auto holders = holders_in(object, trail.path);
    if (holders.empty() || path_below(trail.path, holders[0]->name) != trail.path ||
        !sought_.has_lists) {
      return false;
    }
    const Field& first = *holders[0];
    const bool are_keys =
        2 * std::ranges::count_if(holders, sought_.is_named, &Field::name) < std::ssize(holders);
    if (object.fields.size() == 1) {
      const bool stands_alone = trail.parent != nullptr || (&object == value_ && !json_.is_item());
      return are_keys && stands_alone && is_plain(first) && trail.cells.empty();
    }
    // By default pandas writes a table column by column, which is how JavaScript writes vectors.
    if (first.kind == Field::Kind::object && sought_.size(first, "") == holders.size() &&
        !takes_keys_ && !trail.is_record) {
      throw bad_input("{}: its fields could be vectors, or the columns of a table", object.place())
          .with_hint("--array '*' takes each as a vector; save a table with orient='records'");
    }
    const auto is_alike = [&](const Field& field) {
      return (!names_labels(field.name) || holds(field, field.name, trail.path)) &&
             (is_plain(first) ? is_plain(field)
                              : field.kind == first.kind || field.written() == "[]");
    };
    return (takes_keys_ && holders.size() > 1) ||
           (!trail.is_record && are_keys && std::ranges::all_of(object.fields, is_alike));
  }

  void visit(const Field& field, Trail trail) {
    if (!trail.path.empty() && !holds(field, trail.name, trail.path)) {
      throw bad_input("{}: has no field called {}", field.place(), in_quotes(trail.path));
    }
    const auto is_key = [&](const Field& item) { return item.is_scalar() && !is_plain(item); };
    const bool is_object = field.kind == Field::Kind::object;
    if (trail.path.empty() && (sought_.size(field, trail.name) > 0 || field.fields.empty())) {
      trail.cells.emplace_back(trail.name, field.cell());
      found_.emplace_back(&field, std::move(trail.cells));
    } else if (is_object && !is_map(field, trail)) {
      visit_record(field, std::move(trail));
    } else if (!is_object && field.fields.size() == 2 &&
               std::ranges::count_if(field.fields, is_key) == 1) {
      const std::size_t key = is_key(field.fields[0]) ? 0 : 1;  // ["ann", [1, 2]]
      trail.cells.emplace_back(key_name, field.fields[key].cell());
      visit(field.fields[1 - key], {trail.name, trail.path, true, trail.cells});
    } else {
      visit_series(field, trail);
    }
  }

  // The cells of each item of an array or entry of a map. pandas and many others keep the ids in a
  // list or map of their own beside it.
  static std::vector<std::vector<Cell>> rows_of(const Field& series, const Trail& trail) {
    const bool is_keyed = series.kind == Field::Kind::object;
    std::vector rows(series.fields.size(), trail.cells);
    for (const Field& column :
         trail.parent == nullptr ? std::span<const Field>() : trail.parent->fields) {
      if (&column == &series || column.is_scalar() || column.name == "columns" ||
          (column.kind == Field::Kind::object) != is_keyed) {
        continue;
      }
      const Words words = column.cells();
      refuse_if(!is_keyed && words.size() != rows.size() && id_rank(column.name),
                "{}: {} has {} for {}", column.place(), in_quotes(column.name),
                count_of(words.size(), "id"), count_of(rows.size(), "template"));
      std::map<std::string_view, std::string_view> by_key;
      std::ranges::for_each(column.fields,
                            [&](const Field& item) { by_key[item.name] = item.cell(); });
      for (std::size_t row = 0; (is_keyed || words.size() == rows.size()) && row < rows.size();
           ++row) {
        rows[row].emplace_back(column.name,
                               is_keyed ? by_key[series.fields[row].name] : words[row]);
      }
    }
    return rows;
  }

  void visit_series(const Field& series, const Trail& trail) {
    auto rows = rows_of(series, trail);
    const Words header = trail.parent == nullptr ? Words{} : (*trail.parent)["columns"].cells();
    for (const Field& item : series.fields) {
      std::vector<Cell>& row = rows[&item - series.fields.data()];
      if (series.kind == Field::Kind::object) {
        row.emplace_back(key_name, item.name);
      }
      if (!header.empty() && item.cells().size() == header.size()) {  // pandas' orient="split".
        std::ranges::transform(header, item.cells(), std::back_inserter(row),
                               [](auto key, auto cell) { return Cell(key, cell); });
        found_.emplace_back(&item, std::move(row));
      } else if (series.kind != Field::Kind::object || item.kind != Field::Kind::text ||
                 is_plain(item)) {
        visit(item, {trail.name, trail.path, true, std::move(row)});
      }
    }
  }

  void visit_record(const Field& record, Trail trail) {
    const std::string_view path = trail.path;
    auto holders = holders_in(record, path);
    const auto down = std::ranges::find_if(holders, [&](const Field* field) {
      return !field->fields.empty() &&
             (sought_.size(*field, field->name) == 0 || !path_below(path, field->name).empty());
    });
    // An id hides those of the records above.
    const bool has_id = std::ranges::any_of(record.fields, [](const Field& field) {
      return field.is_scalar() && id_rank(field.name).value_or(file_rank) < file_rank;
    });
    std::erase_if(trail.cells, [&](const Cell& cell) {
      return has_id && id_rank(cell.first) && cell.first != key_name;
    });
    for (const Field& field : record.fields) {
      if (field.is_scalar() ||
          (down == holders.end() && (field.kind != Field::Kind::object || is_plain(field)))) {
        trail.cells.emplace_back(field.name, field.cell());
      }
    }
    if (down == holders.end()) {
      found_.emplace_back(&record, std::move(trail.cells));
      return;
    }
    // Whole numbers beside what is named as vectors are their labels or boxes.
    const Field& next = **down;
    const std::string above =
        path_.substr(0, path_.size() - path.size()) + (path.empty() && !path_.empty() ? "." : "");
    Names rivals;
    for (const Field* const field : holders) {
      const bool is_label = sought_.is_named(next.name) && !sought_.is_named(field->name) &&
                            is_plain(*field) && field->written().find('.') == nowhere;
      if (field == &next || (sought_.has_lists && !is_label)) {
        rivals.push_back(
            fmt::format("{}{}{}{}", above, field->name, path.empty() ? "" : ".", path));
      }
    }
    at_place(record.place(), [&] { refuse_doubt(sought_.noun, "array", rivals); });
    visit(next, {next.name, path_below(path, next.name), has_id, std::move(trail.cells), &record});
  }

  JsonValues json_;
  Sought sought_;
  bool takes_keys_;
  std::string path_;
  const Field* value_ = nullptr;
  std::size_t length_ = 0;
  std::vector<std::pair<const Field*, std::vector<Cell>>> found_;  // In the value at hand.
  std::size_t index_ = 0;
};

}  // namespace

std::unique_ptr<Records> json_records(TextStream text, Sought sought, const Options& options) {
  return std::make_unique<JsonRecords>(std::move(text), std::move(sought),
                                       options.text("array").value_or(""));
}

}  // namespace fetool::input
