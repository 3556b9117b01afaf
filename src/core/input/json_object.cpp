#include "core/input/json_object.hpp"

#include <algorithm>

#include "core/input/table_sample.hpp"
#include "core/input/words.hpp"

namespace fetool::input {
namespace {

JsonField::Kind next_kind(JsonCursor& json) {
  using Kind = JsonField::Kind;
  if (json.peek() == '[') {
    const char first = json.peek_inside();
    if (first == '[' || first == '{' || first == ']') {
      return Kind::nest;
    }
    return first == '"' || first == '\'' ? Kind::strings : Kind::numbers;
  }
  if (json.peek() == '{') {
    return Kind::nest;
  }
  return json.at_string() ? Kind::string : Kind::scalar;
}

}  // namespace

std::vector<JsonField> survey_object(JsonCursor& json) {
  const JsonCursor::Mark start = json.mark();
  const std::size_t limit = start.offset + (std::size_t{16} << 20);
  std::vector<JsonField> fields;
  json.enter();
  while (auto key = json.next_key()) {
    const JsonField::Kind kind = next_kind(json);
    fields.push_back({std::move(*key), kind, json.mark()});
    if (!json.skip_value(limit)) {
      break;
    }
  }
  json.rewind(start);
  return fields;
}

const JsonField* find_id_field(const std::vector<JsonField>& fields,
                               const std::optional<std::string>& stated) {
  const JsonField* best = nullptr;
  for (const JsonField& field : fields) {
    const bool is_better =
        stated ? field.key == *stated
               : id_rank(field.key) && (best == nullptr || id_rank(field.key) < id_rank(best->key));
    if (is_better && field.kind != JsonField::Kind::nest) {
      best = &field;
    }
  }
  return best;
}

std::string read_json_id(JsonCursor& json) {
  const bool quoted = json.at_string();
  const std::string id = json.scalar();
  return !quoted && marks_missing_number(id) ? "" : std::string(trimmed(id));
}

std::vector<std::string> ids_in(JsonCursor& json, const JsonField& field) {
  const JsonCursor::Mark start = json.mark();
  json.rewind(field.value);
  std::vector<std::string> ids;
  if (json.peek() == '[') {
    json.enter();
    while (json.next_item()) {
      ids.push_back(read_json_id(json));
    }
  } else {
    ids.push_back(read_json_id(json));
  }
  json.rewind(start);
  return ids;
}

}  // namespace fetool::input
