#include "core/input/iris_records.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/input/iris_bits.hpp"
#include "core/input/json_object.hpp"
#include "core/input/records.hpp"

namespace fetool::input {
namespace {

void read_iris_rows(TextStream& text, const IrisReading& reading, char delimiter,
                    std::size_t titles) {
  Records records(text, delimiter);
  Words cells;
  for (std::size_t record = 0; record <= titles; ++record) {
    records.next(cells);
  }
  std::vector<std::string> names(cells.size());
  std::ranges::transform(cells, names.begin(), cell_text);
  const auto ids =
      reading.id_column()
          ? std::vector{named_column(text.name(), *reading.id_column(), names, names.size())}
          : best_id_names(names);
  const std::size_t width = full_width(text, cells, delimiter);
  while (records.next(cells)) {
    const std::string place = text.line_place(cells.front());
    check_width(text, cells, width);
    cells.resize(names.size());
    const auto bits_under = [&](auto test) {
      const std::size_t column = std::ranges::find_if(names, test) - names.begin();
      const std::string_view cell = unquoted(cells[column]);
      return at_place(fmt::format("{}, column {}", place, column + 1), [&] {
        return (cell.starts_with('[') ? bits_of_lists : bits_of_string)(cell, reading.shape);
      });
    };
    reading.emit({bits_under(names_codes), bits_under(names_masks),
                  ids.empty() ? std::nullopt : std::optional(cell_text(cells[ids.front()])),
                  place});
  }
}

SecretBytes json_bits(JsonCursor& json, const JsonField& field, IrisShape shape) {
  const JsonCursor::Mark start = json.mark();
  json.rewind(field.value);
  const std::string place = fmt::format("{}: {}", json.place(), in_quotes(field.key));
  std::string_view text;
  if (field.kind == JsonField::Kind::string) {
    text = json.raw_string();
  } else {
    json.skip_value();
    text = json.stream().text().substr(field.value.offset, json.mark().offset - field.value.offset);
  }
  json.rewind(start);
  return at_place(place, [&] {
    return (field.kind == JsonField::Kind::string ? bits_of_string : bits_of_lists)(text, shape);
  });
}

}  // namespace

bool names_masks(std::string_view name) {
  const std::string word = folded(name);
  return word.find("mask") != std::string::npos || word == "noise";
}

bool names_codes(std::string_view name) {
  const std::string word = folded(name);
  return word == "code" || word == "codes" || word == "iriscode" || word == "iriscodes" ||
         word == "template" || word == "templates";
}

bool read_iris_table(TextStream& text, const IrisReading& reading) {
  for (const char delimiter : {',', ';', '\t'}) {
    const std::vector<Words> sample = sample_records(text, delimiter);
    const auto is_header = [](const Words& record) {
      return record.size() < 256 && std::ranges::any_of(record, names_codes) &&
             std::ranges::any_of(record, names_masks);
    };
    const auto header = std::ranges::find_if(sample, is_header);
    if (header != sample.end()) {
      read_iris_rows(text, reading, delimiter, header - sample.begin());
      return true;
    }
  }
  return false;
}

void read_iris_json(JsonCursor& json, const IrisReading& reading, std::optional<std::string> id) {
  json.peek();
  json.release();
  if (json.peek() == '[') {
    json.enter();
    while (json.next_item()) {
      read_iris_json(json, reading, id);
    }
    return;
  }
  if (json.peek() != '{') {
    throw json.fault("an iris template");
  }
  const std::string place = json.place();
  const std::vector<JsonField> fields = survey_object(json);
  const JsonField* const id_field = find_id_field(fields, reading.id_column());
  if (id_field != nullptr && id_field->kind <= JsonField::Kind::string) {
    id = ids_in(json, *id_field).front();
  }
  const auto mask = std::ranges::find_if(fields, names_masks, &JsonField::key);
  const auto code = std::ranges::find_if(fields, names_codes, &JsonField::key);
  if (code != fields.end() && mask != fields.end()) {
    const auto version = std::ranges::find(fields, "iris_code_version", &JsonField::key);
    const bool is_said = version != fields.end() && version->kind == JsonField::Kind::string;
    reading.emit({json_bits(json, *code, reading.shape), json_bits(json, *mask, reading.shape), id,
                  place, is_said ? ids_in(json, *version).front() : ""});
    json.skip_value();
    return;
  }
  const auto is_wrapper = [&](const JsonField& field) {
    const std::string word = folded(field.key);
    return field.kind == JsonField::Kind::nest &&
           (reading.options.has("array")
                ? field.key == reading.options.text("array")
                : word.ends_with("template") || word.ends_with("templates") || word == "results" ||
                      word == "data");
  };
  const auto wrapper = std::ranges::find_if(fields, is_wrapper);
  if (wrapper == fields.end()) {
    throw bad_input("{}: the object has no {}", place,
                    code == fields.end() ? "'iris_codes' or 'iris_template'" : "'mask_codes'")
        .with_hint(code == fields.end()
                       ? "if another field holds the template, name it with --array"
                       : "");
  }
  json.enter();
  while (const auto key = json.next_key()) {
    if (key == wrapper->key) {
      read_iris_json(json, reading, id);
    } else {
      json.skip_value();
    }
  }
}

}  // namespace fetool::input
