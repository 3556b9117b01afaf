#include "core/input/ids.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/input/archive.hpp"
#include "core/input/file_kind.hpp"
#include "core/input/id_table.hpp"
#include "core/input/json_object.hpp"
#include "core/input/limits.hpp"

namespace fetool::input {
namespace {

using Ids = std::vector<std::string>;

Ids ids_of_array(Array array) {
  if (array.size() > 0 && !array.shape().empty() &&
      array.size() != std::ranges::max(array.shape())) {
    throw bad_input("{}: has the shape {}, which is not a list of ids", array.name(),
                    array.shape_text());
  }
  Ids ids;
  while (!array.at_end()) {
    ids.push_back(array.take_id());
    at_place(fmt::format("{}: item {}", array.name(), ids.size()), [&] {
      check_id(ids.back());
      if (!array.element().is_text() && ids.back().find('.') != std::string::npos) {
        throw bad_input("{} is neither text nor a whole number", ids.back());
      }
    });
  }
  return ids;
}

Ids ids_of_archive(Source& source, const Options& options) {
  const Archive archive(source);
  const auto name = archive.names().size() == 1 ? archive.names().front()
                                                : archive.find_ids(options.text("id-column"));
  if (!name) {
    throw bad_input("{}: none of its arrays is named as ids are", source.name())
        .with_hint("choose one with --id-column: " + join(archive.names(), ", "));
  }
  return ids_of_array(archive.open(*name));
}

void collect_json_ids(JsonCursor& json, const Options& options, Ids& ids) {
  json.peek();
  json.release();
  if (json.peek() == '[') {
    json.enter();
    while (json.next_item()) {
      collect_json_ids(json, options, ids);
    }
    return;
  }
  const std::string place = json.place();
  Ids found;
  if (json.peek() == '{') {
    const std::vector<JsonField> fields = survey_object(json);
    const JsonField* const field = find_id_field(fields, options.text("id-column"));
    if (field == nullptr) {
      throw bad_input("{}: the object has no field called {}", place,
                      in_quotes(options.text("id-column").value_or("id")))
          .with_hint("name the field with --id-column");
    }
    found = ids_in(json, *field);
    json.skip_value();
  } else {
    found = {read_json_id(json)};
  }
  for (std::string& id : found) {
    at_place(place, [&] { check_id(id); });
    ids.push_back(std::move(id));
  }
}

Ids ids_of_text(Source& source, const Options& options) {
  TextStream text(source, options);
  if (!starts_as_json(text)) {
    return ids_of_table(text, options);
  }
  JsonCursor json(std::move(text));
  Ids ids;
  while (json.next_document()) {
    collect_json_ids(json, options, ids);
  }
  return ids;
}

}  // namespace

std::vector<std::string> read_ids(Source& source, const Options& options) {
  Ids ids;
  switch (recognise(source, "ids")) {
    case FileKind::npy:
      ids = ids_of_array(Array(source));
      break;
    case FileKind::npz:
      ids = ids_of_archive(source, options);
      break;
    case FileKind::text:
      ids = ids_of_text(source, options);
      break;
    case FileKind::fvecs:
      throw bad_input("{}: is binary data, not a file of ids", source.name());
  }
  if (ids.empty()) {
    throw bad_input("{}: holds no ids", source.name());
  }
  return ids;
}

std::vector<std::string> read_id_for_each(Source& source, const Options& options,
                                          std::size_t templates, std::string_view noun) {
  Ids ids = read_ids(source, options);
  if (ids.size() != templates) {
    throw bad_input("{}: has {} for {}", source.name(), count_of(ids.size(), noun),
                    count_of(templates, "template"))
        .with_hint(fmt::format(
            "its first {} is {}; a file may have one line of header, and --ids-header yes or no "
            "says whether it does",
            noun, in_quotes(ids.front())));
  }
  return ids;
}

}  // namespace fetool::input
