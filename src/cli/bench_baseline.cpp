#include "cli/bench_baseline.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "cli/input/json.hpp"
#include "core/base/text.hpp"

namespace fetool::cli {
namespace {

constexpr auto how_to_make_baseline = "save a baseline with `fetool bench SCHEME --json`";

// The fields of one object, as they are written. Nested ones are not ours, and are passed over.
class RowFields {
 public:
  explicit RowFields(const input::Field& object) : place(object.place()) {
    if (object.kind != input::Field::Kind::object) {
      throw bad_input("{}: is not a JSON object", place).with_hint(how_to_make_baseline);
    }
    for (const input::Field& field : object.fields) {
      if (field.is_scalar() && !fields_.emplace(field.name, field.cell()).second) {
        throw bad_input("{}: the field {} is there twice", place, in_quotes(field.name));
      }
    }
  }

  bool has(const std::string& name) const { return fields_.contains(name); }

  const std::string& text(const std::string& name) const {
    const auto found = fields_.find(name);
    if (found == fields_.end()) {
      throw bad_input("{}: the field '{}' is missing", place, name).with_hint(how_to_make_baseline);
    }
    return found->second;
  }

  double number(const std::string& name, double least, double most) const {
    const auto value = parse_real(text(name));
    if (!value || *value < least || *value > most) {
      throw bad_input("{}: the field '{}' must be a number from {} to {}, not {}", place, name,
                      least, most, in_quotes(text(name)));
    }
    return *value;
  }

  std::uint64_t count(const std::string& name) const {
    const double value = number(name, 0, 1e15);
    if (value != std::floor(value)) {
      throw bad_input("{}: the field '{}' must be a whole number", place, name);
    }
    return static_cast<std::uint64_t>(value);
  }

  std::string place;

 private:
  std::map<std::string, std::string> fields_;
};

BaselineRow read_baseline_row(const input::Field& object) {
  const RowFields fields(object);
  return {.place = fields.place,
          .conditions = {.scheme = fields.text("scheme"),
                         .options = fields.has("options") ? fields.text("options") : "",
                         .isa = fields.text("isa"),
                         .threads = fields.count("threads")},
          .states_options = fields.has("options"),
          .settings = fields.text("settings"),
          .operation = fields.text("operation"),
          .median_ms = fields.number("median_ms", 1e-9, 1e12),
          .bytes = fields.count("bytes")};
}

// Keeps the rows that agree with this run in one respect, which `describe` puts into words. A file
// may hold several runs, so it is wrong only if none agrees.
template <class Describe>
void keep_rows_with(Baseline& rows, const std::string& wanted, Describe describe) {
  const auto differs = [&](const BaselineRow& row) { return describe(row) != wanted; };
  if (!rows.empty() && std::ranges::all_of(rows, differs)) {
    throw bad_input("{}: {} was timed with {}, and this run has {}", rows[0].place,
                    rows[0].conditions.scheme, describe(rows[0]), wanted)
        .with_hint("run both the same way");
  }
  std::erase_if(rows, differs);
}

std::string machine_words(const BenchConditions& conditions) {
  return fmt::format("--isa {} --threads {}", conditions.isa, conditions.threads);
}

std::string option_words(const BenchConditions& conditions) {
  return conditions.options.empty() ? "no setup options" : conditions.options;
}

}  // namespace

Baseline read_baseline(const std::string& path) {
  Source source = Source::open(path);
  input::TextStream text(source, {});
  if (!input::trimmed(text.text()).empty() && !input::starts_as_json(text)) {
    throw bad_input("{}: is not a JSON object", source.name()).with_hint(how_to_make_baseline);
  }
  Baseline rows;
  // The rows may be in an array, as `jq --slurp` leaves them.
  input::JsonValues json(std::move(text));
  for (const auto* row = json.next(); row != nullptr; row = json.next()) {
    if (row->written() != "[]") {
      rows.push_back(read_baseline_row(*row));
    }
  }
  if (rows.empty()) {
    throw bad_input("{}: holds no measurements", source.name()).with_hint(how_to_make_baseline);
  }
  return rows;
}

Baseline rows_taken_under(const Baseline& baseline, const BenchConditions& conditions) {
  Baseline rows = baseline;
  std::erase_if(rows,
                [&](const BaselineRow& row) { return row.conditions.scheme != conditions.scheme; });
  keep_rows_with(rows, machine_words(conditions),
                 [](const BaselineRow& row) { return machine_words(row.conditions); });
  keep_rows_with(rows, option_words(conditions), [&](const BaselineRow& row) {
    return option_words(row.states_options ? row.conditions : conditions);
  });
  return rows;
}

std::vector<std::optional<double>> earlier_medians(const Baseline& rows, const Bench& bench) {
  Baseline alike = rows;
  keep_rows_with(alike, "'" + bench.settings + "'",
                 [](const BaselineRow& row) { return "'" + row.settings + "'"; });
  const std::vector<Measurement>& measurements = bench.measurements();
  std::vector<std::optional<double>> medians(measurements.size());
  for (const BaselineRow& row : alike) {
    const std::string what =
        fmt::format("{}: {} of {}", row.place, in_quotes(row.operation), row.conditions.scheme);
    const auto now = std::ranges::find(measurements, row.operation, &Measurement::operation);
    if (now == measurements.end()) {
      throw bad_input("{} was not timed in this run", what)
          .with_hint("run both the same way, or remove that row");
    }
    // Without the options, sizes are what tells apart presets that have the same settings.
    if (!row.states_options && row.bytes != now->bytes) {
      throw bad_input("{} made {} bytes, and {} in this run", what, row.bytes, now->bytes)
          .with_hint("run both with the same setup options");
    }
    auto& median = medians[static_cast<std::size_t>(now - measurements.begin())];
    if (median) {
      throw bad_input("{} is there twice", what).with_hint("keep one run of each kind");
    }
    median = row.median_ms;
  }
  return medians;
}

}  // namespace fetool::cli
