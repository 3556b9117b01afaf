#include "cli/input/iris_reader.hpp"

#include <algorithm>
#include <numeric>

#include "cli/input/iris_bits.hpp"
#include "cli/input/json.hpp"
#include "cli/input/vector_reader.hpp"
#include "core/base/text.hpp"

namespace fetool::input {
namespace {

bool names_masks(std::string_view name) {
  return folded(name).find("mask") != nowhere || folded(name) == "noise";
}

bool names_codes(std::string_view name) {
  const std::string word = folded(name) + (folded(name).ends_with('s') ? "" : "s");
  return !names_masks(name) && (word.ends_with("codes") || word.ends_with("templates"));
}

// The only one of the `names` that passes the first of the `tests` that any passes.
using NameTest = std::function<bool(const std::string&)>;
std::optional<std::size_t> sole_name(const Names& names, std::string_view what,
                                     std::string_view option, const std::vector<NameTest>& tests) {
  for (const NameTest& test : tests) {
    Names found;
    std::ranges::copy_if(names, std::back_inserter(found), test);
    refuse_doubt(what, option, found);
    if (!found.empty()) {
      return std::ranges::find(names, found[0]) - names.begin();
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> mask_among(const Names& names, const std::string& code,
                                      const Options& options) {
  const auto is_mask = [&](const std::string& name) {
    return name != code && (options.has("mask") ? folded(name) == folded(*options.text("mask"))
                                                : names_masks(name));
  };
  return sole_name(
      names, "masks", "mask",
      {[&](auto& name) { return is_mask(name) && share_first_word(code, name); }, is_mask});
}

// Templates whose code and mask stand side by side, in JSON or a table.
void visit_records(Records& records, const Options& options, iris::Shape shape,
                   const IrisVisitor& visit) {
  const std::string path = "." + options.text("array").value_or("");
  const Names& names = records.names;
  while (records.next()) {
    // A status_code is too short to be one.
    const auto is_long = [&](const std::string& name) {
      return records.cells[&name - names.data()].size() >= std::min(shape.bits() / 8, 32UL);
    };
    IrisBits eye{.place = records.place()};
    const auto [code, mask] = at_place(eye.place, [&] {
      const auto found =
          sole_name(names, "codes", "array",
                    {[&](auto& name) { return !name.empty() && path.ends_with("." + name); },
                     [&](auto& name) { return names_codes(name) && is_long(name); }, names_codes});
      refuse_if(!found, Hint{"if a field holds one, name it with --array"}, "holds no iris code");
      refuse_if(records.cells[*found].empty(), "{} is null or empty, so no template was made",
                in_quotes(names[*found]));
      const auto masks = mask_among(names, names[*found], options);
      refuse_if(!masks, Hint{"name the field that holds the mask with --mask"}, "has no {}",
                in_quotes(options.text("mask").value_or("mask_codes")));
      return std::pair(*found, *masks);
    });
    ColumnList labels;
    for (std::size_t column = 0; column < names.size(); ++column) {
      if (const std::string_view cell = unquoted(records.cells[column]);
          column == code || column == mask) {
        (column == code ? eye.code : eye.mask) =
            at_place(records.place_of(column, cell) + ": " + in_quotes(names[column]),
                     [&] { return bits_of_text(cell, shape); });
      } else if (names[column] == "iris_code_version") {
        eye.encoder = records.text(column);
      } else if (!names_codes(names[column]) && !names_masks(names[column])) {
        labels.push_back(column);
      }
    }
    eye.labels = labels_of(records, labels, {}, options);
    visit(std::move(eye));
  }
}

Names names_of(const std::vector<Array>& arrays) {
  Names names(arrays.size());
  std::ranges::transform(arrays, names.begin(), &Array::name);
  return names;
}

BitPlanes masks_from_file(const std::string& codes, const Options& options, iris::Shape shape) {
  refuse_if(!options.has("mask"), Hint{"name the file or array of masks with --mask"},
            "{}: holds codes but no masks", codes);
  Source source = Source::open(*options.text("mask"));
  const Content content = recognise(source, options, "iris masks");
  if (content.kind == FileKind::text) {
    Table lines(TextStream(*content.source, options), options);
    return {lines, shape};
  }
  std::vector<Array> arrays = arrays_of(content);
  const auto mask = arrays.size() == 1 ? 0 : at_place(source.name(), [&] {
    return mask_among(names_of(arrays), options.text("array").value_or(""), {});
  });
  refuse_if(!mask, "{}: none of its arrays is named as masks are", source.name());
  return {arrays[*mask], shape};
}

// Codes and masks that stand apart, and the arrays of labels beside them.
void visit_pairs(const BitPlanes& codes, const BitPlanes& masks, ArrayLabels& beside,
                 const Options& options, const IrisVisitor& visit) {
  refuse_if(masks.size() != codes.size(), "{}: has {} for {}", beside.where,
            count_of(codes.size(), "code"), count_of(masks.size(), "mask"));
  for (std::size_t index = 0; index < codes.size(); ++index) {
    beside.next();
    ColumnList labels(beside.names.size());
    std::iota(labels.begin(), labels.end(), 0);
    ColumnList texts = labels;
    std::erase_if(
        texts, [&](std::size_t column) { return kind_of(beside.cells[column]) != CellKind::text; });
    visit({codes[index], masks[index], labels_of(beside, labels, texts, options),
           fmt::format("{}: template {}", beside.where, index + 1)});
  }
}

void visit_arrays(std::vector<Array> arrays, ArrayLabels& beside, const Options& options,
                  iris::Shape shape, const IrisVisitor& visit) {
  const Names names = names_of(arrays);
  const auto is_other = [&](const std::string& name) {
    return !names_masks(name) && name != options.text("mask") && !id_rank(name) &&
           !arrays[&name - names.data()].element.is_text();
  };
  Array& code = at_place(beside.where, [&]() -> Array& {
    const auto stated = names[0].empty() ? std::nullopt : options.text("array");
    const auto found =
        stated ? std::nullopt : sole_name(names, "codes", "array", {names_codes, is_other});
    return found ? arrays[*found] : array_called(arrays, stated.value_or("codes"));
  });
  const auto mask = at_place(beside.where, [&] { return mask_among(names, code.name, options); });
  const BitPlanes codes(code, shape);
  beside.take_labels(arrays, {&code, mask ? &arrays[*mask] : &code}, codes.size());
  visit_pairs(
      codes, mask ? BitPlanes(arrays[*mask], shape) : masks_from_file(beside.where, options, shape),
      beside, options, visit);
}

void visit_text(TextStream text, ArrayLabels& beside, const Options& options, iris::Shape shape,
                const IrisVisitor& visit) {
  if (starts_as_json(text) && text.text().find('{') != nowhere) {
    const auto is_code = [path = "." + options.text("array").value_or("")](
                             const Field& field, std::string_view name) -> std::size_t {
      const bool is_named =
          names_codes(name) || (!name.empty() && path.ends_with("." + std::string(name)));
      return is_named && field.kind != Field::Kind::word && field.written().find('{') == nowhere
                 ? 1
                 : 0;
    };
    const auto is_part = [](std::string_view name) {
      return names_codes(name) || names_masks(name);
    };
    visit_records(*json_records(std::move(text), {"codes", is_code, is_part, 1}, options), options,
                  shape, visit);
    return;
  }
  Table table(std::move(text), options);
  table.divide_most_lines("\t;,|");
  const auto header = std::ranges::find_if(table.rows, [&](const Words& row) {
    return row.size() > 1 && std::ranges::any_of(row, [&](std::string_view cell) {
             return cell.size() < 64 &&
                    (names_masks(cell) || unquoted(cell) == options.text("mask"));
           });
  });
  if (header != table.rows.end()) {
    table.skips_empty_rows = options.has("skip-empty-rows");
    table.start_at(header - table.rows.begin(), true);
    visit_records(table, options, shape, visit);
  } else if (const BitPlanes codes(table, shape); codes.size() > 0) {
    visit_pairs(codes, masks_from_file(beside.where, options, shape), beside, options, visit);
  }
}

}  // namespace

const OptionSpecs& iris_reading_options() {
  static const OptionSpecs options =
      reading_options() +
      OptionSpecs{{"mask", "FILE|NAME", "the file, array or field that holds the masks"}};
  return options;
}

void visit_iris_templates(Source& source, const Options& options, iris::Shape shape,
                          const IrisVisitor& visit) {
  bool has_any = false;
  const IrisVisitor noting = [&](IrisBits eye) {
    has_any = true;
    eye.file = source.name();
    visit(std::move(eye));
  };
  const Content content = recognise(source, options, "iris codes");
  ArrayLabels beside;
  beside.where = source.name();
  if (content.kind == FileKind::text) {
    visit_text(TextStream(*content.source, options), beside, options, shape, noting);
  } else {
    visit_arrays(arrays_of(content), beside, options, shape, noting);
  }
  refuse_if(!has_any, "{}: holds no iris codes", source.name());
}

std::vector<IrisBits> read_iris_templates(Source& source, const Options& options,
                                          iris::Shape shape) {
  std::vector<IrisBits> templates;
  visit_iris_templates(source, options, shape,
                       [&](IrisBits bits) { templates.push_back(std::move(bits)); });
  return templates;
}

iris::Template to_template(IrisBits bits, const iris::Layout& layout) {
  const std::uint8_t flip = layout.mask_marks_noise ? 1 : 0;
  for (std::uint8_t& bit : bits.mask) {
    bit ^= flip;
  }
  return {std::move(bits.code), std::move(bits.mask)};
}

}  // namespace fetool::input
