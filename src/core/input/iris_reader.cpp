#include "core/input/iris_reader.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/input/archive.hpp"
#include "core/input/file_kind.hpp"
#include "core/input/ids.hpp"
#include "core/input/iris_bits.hpp"
#include "core/input/json_object.hpp"
#include "core/input/records.hpp"
#include "core/input/rows.hpp"
#include "core/input/vector_reader.hpp"

namespace fetool::input {
namespace {

bool names_masks(std::string_view name) {
  const std::string word = folded(name);
  return word.find("mask") != std::string::npos || word == "noise";
}

bool names_codes(std::string_view name) {
  const std::string word = folded(name);
  return word == "code" || word == "codes" || word == "iriscode" || word == "iriscodes" ||
         word == "template" || word == "templates";
}

// Finds templates in each kind of file, and hands them on.
class IrisFinder {
 public:
  IrisFinder(const Options& options, IrisShape shape, const IrisVisitor& visit)
      : options_(options),
        stated_ids_(Expectation{options}.id_column()),
        wants_ids_(!options.has("ids") && !options.has("labels") && !options.has("id")),
        shape_(shape),
        visit_(visit) {}

  void read(Source& source) {
    const FileKind kind = recognise(source, "iris codes");
    if (kind == FileKind::npz) {
      read_archive(source);
    } else if (kind != FileKind::text) {
      pair(*open_planes(source), nullptr, nullptr);
    } else if (TextStream text(source, options_); starts_as_json(text) && holds_objects(text)) {
      JsonCursor json(std::move(text));
      while (json.next_document()) {
        read_json(json, std::nullopt);
      }
    } else if (!read_table(text)) {
      pair(*text_planes(std::move(text), shape_), nullptr, nullptr);
    }
    if (count_ == 0) {
      throw bad_input("{}: holds no iris codes", source.name());
    }
  }

 private:
  static bool holds_objects(const TextStream& text) {
    return text.text().find('{') != std::string_view::npos;
  }

  void emit(IrisBits bits) {
    if (!wants_ids_) {
      bits.id.reset();
    } else if (bits.id) {
      at_place(bits.place, [&] { check_id(*bits.id); });
    }
    ++count_;
    visit_(std::move(bits));
  }

  std::unique_ptr<BitPlanes> open_planes(Source& source) const {
    switch (recognise(source, "iris codes")) {
      case FileKind::npy:
        return array_planes(Array(source), shape_);
      case FileKind::text:
        return text_planes(TextStream(source, options_), shape_);
      case FileKind::npz: {
        const Archive archive(source);
        const auto named = std::ranges::find_if(archive.names(), names_masks);
        const bool alone = archive.names().size() == 1;
        return array_planes(archive.open(named != archive.names().end() ? *named
                                         : alone                        ? archive.names().front()
                                                                        : "mask"),
                            shape_);
      }
      case FileKind::fvecs:
        break;
    }
    throw bad_input("{}: is unknown binary data, not a file of iris codes", source.name());
  }

  // Without `masks`, they come from the file that --mask names.
  void pair(BitPlanes& codes, BitPlanes* masks, Array* ids) {
    auto code = codes.next();
    std::optional<Source> mask_file;
    std::unique_ptr<BitPlanes> opened;
    if (masks == nullptr && code) {
      if (!options_.has("mask")) {
        throw bad_input("{}: holds codes but no masks", codes.name())
            .with_hint("name the file or array of masks with --mask");
      }
      opened = open_planes(mask_file.emplace(Source::open(*options_.text("mask"))));
      masks = opened.get();
    }
    for (; code; code = codes.next()) {
      auto mask = masks->next();
      if (!mask || (ids != nullptr && ids->at_end())) {
        throw bad_input("{}: has fewer {} than there are codes", mask ? ids->name() : masks->name(),
                        mask ? "ids" : "masks");
      }
      emit({std::move(*code), std::move(*mask),
            ids != nullptr ? std::optional(ids->take_id()) : std::nullopt,
            fmt::format("{}: template {}", codes.name(), count_ + 1)});
    }
    if (masks != nullptr && masks->next()) {
      throw bad_input("{}: has more masks than there are codes", masks->name());
    }
    if (ids != nullptr && !ids->at_end()) {
      throw bad_input("{}: has more ids than there are codes", ids->name());
    }
  }

  void read_archive(Source& source) {
    const Archive archive(source);
    const auto sole = [&](std::string_view what, std::string_view option, auto test) {
      std::vector<std::string> names;
      std::ranges::copy_if(archive.names(), std::back_inserter(names), test);
      if (names.size() > 1) {
        throw bad_input("{}: arrays {} and {} could each hold the {}", source.name(),
                        in_quotes(names[0]), in_quotes(names[1]), what)
            .with_hint(fmt::format("choose one with --{}", option));
      }
      return names.empty() ? std::nullopt : std::optional(names.front());
    };
    const auto mask_name = sole("masks", "mask", [&](const std::string& name) {
      return options_.has("mask") ? name == options_.text("mask") : names_masks(name);
    });
    const auto id_name = wants_ids_ ? archive.find_ids(stated_ids_) : std::nullopt;
    const bool named = std::ranges::any_of(archive.names(), names_codes);
    auto code_name = options_.text("array");
    if (!code_name) {
      code_name = sole("codes", "array", [&](const std::string& name) {
        return named ? names_codes(name) : name != mask_name && name != id_name && !id_rank(name);
      });
    }
    const auto codes = array_planes(archive.open(code_name.value_or("codes")), shape_);
    const auto masks = mask_name ? array_planes(archive.open(*mask_name), shape_) : nullptr;
    auto ids = id_name ? std::optional(archive.open(*id_name)) : std::nullopt;
    pair(*codes, masks.get(), ids ? &*ids : nullptr);
  }

  // A table whose header names a column of codes and one of masks. False for any other text.
  bool read_table(TextStream& text) {
    for (const char delimiter : {',', ';', '\t'}) {
      const std::vector<Words> sample = sample_records(text, delimiter);
      const auto is_header = [](const Words& record) {
        return record.size() < 256 && std::ranges::any_of(record, names_codes) &&
               std::ranges::any_of(record, names_masks);
      };
      const auto header = std::ranges::find_if(sample, is_header);
      if (header != sample.end()) {
        read_rows(text, delimiter, header - sample.begin());
        return true;
      }
    }
    return false;
  }

  void read_rows(TextStream& text, char delimiter, std::size_t titles) {
    Records records(text, delimiter);
    Words cells;
    for (std::size_t record = 0; record <= titles; ++record) {
      records.next(cells);
    }
    std::vector<std::string> names(cells.size());
    std::ranges::transform(cells, names.begin(), cell_text);
    const auto ids = stated_ids_
                         ? std::vector{named_column(text.name(), *stated_ids_, names, names.size())}
                         : best_id_names(names);
    while (records.next(cells)) {
      const std::string place = text.line_place(cells.front().data());
      cells.resize(names.size());
      const auto bits_under = [&](auto test) {
        const std::size_t column = std::ranges::find_if(names, test) - names.begin();
        const std::string_view cell = unquoted(cells[column]);
        return at_place(fmt::format("{}, column {}", place, column + 1), [&] {
          return (cell.starts_with('[') ? bits_of_lists : bits_of_string)(cell, shape_);
        });
      };
      emit({bits_under(names_codes), bits_under(names_masks),
            ids.empty() ? std::nullopt : std::optional(cell_text(cells[ids.front()])), place});
    }
  }

  SecretBytes json_bits(JsonCursor& json, const JsonField& field) const {
    const JsonCursor::Mark start = json.mark();
    json.rewind(field.value);
    const std::string place = fmt::format("{}: {}", json.place(), in_quotes(field.key));
    std::string_view text;
    if (field.kind == JsonField::Kind::string) {
      text = json.raw_string();
    } else {
      json.skip_value();
      text =
          json.stream().text().substr(field.value.offset, json.mark().offset - field.value.offset);
    }
    json.rewind(start);
    return at_place(place, [&] {
      return (field.kind == JsonField::Kind::string ? bits_of_string : bits_of_lists)(text, shape_);
    });
  }

  // `id` is that of the nearest object above that has one.
  void read_json(JsonCursor& json, std::optional<std::string> id) {
    json.peek();
    json.release();
    if (json.peek() == '[') {
      json.enter();
      while (json.next_item()) {
        read_json(json, id);
      }
      return;
    }
    if (json.peek() != '{') {
      throw json.fault("an iris template");
    }
    const std::string place = json.place();
    const std::vector<JsonField> fields = survey_object(json);
    const JsonField* const id_field = find_id_field(fields, stated_ids_);
    if (id_field != nullptr && id_field->kind <= JsonField::Kind::string) {
      id = ids_in(json, *id_field).front();
    }
    const auto mask = std::ranges::find_if(fields, names_masks, &JsonField::key);
    const auto code = std::ranges::find_if(fields, names_codes, &JsonField::key);
    if (code != fields.end() && mask != fields.end()) {
      emit({json_bits(json, *code), json_bits(json, *mask), id, place});
      json.skip_value();
      return;
    }
    const auto is_wrapper = [&](const JsonField& field) {
      const std::string word = folded(field.key);
      return field.kind == JsonField::Kind::nest &&
             (options_.has("array") ? field.key == options_.text("array")
                                    : word.ends_with("template") || word.ends_with("templates") ||
                                          word == "results" || word == "data");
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
        read_json(json, id);
      } else {
        json.skip_value();
      }
    }
  }

  const Options& options_;
  std::optional<std::string> stated_ids_;
  bool wants_ids_;
  IrisShape shape_;
  const IrisVisitor& visit_;
  std::size_t count_ = 0;
};

}  // namespace

const OptionSpecs& iris_reading_options() {
  static const OptionSpecs options =
      reading_options() + OptionSpecs{{"mask", "FILE|NAME",
                                       "The file, or the array of the .npz, that holds the masks"}};
  return options;
}

void visit_iris_templates(Source& source, const Options& options, IrisShape shape,
                          const IrisVisitor& visit) {
  IrisFinder(options, shape, visit).read(source);
}

std::vector<IrisBits> read_iris_templates(Source& source, const Options& options, IrisShape shape) {
  std::vector<IrisBits> templates;
  visit_iris_templates(source, options, shape,
                       [&](IrisBits bits) { templates.push_back(std::move(bits)); });
  return templates;
}

}  // namespace fetool::input
