#include "core/input/iris_reader.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/input/archive.hpp"
#include "core/input/file_kind.hpp"
#include "core/input/ids.hpp"
#include "core/input/iris_bits.hpp"
#include "core/input/iris_records.hpp"
#include "core/input/rows.hpp"
#include "core/input/vector_reader.hpp"

namespace fetool::input {
namespace {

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
        read_iris_json(json, {options_, shape_, emitter()}, std::nullopt);
      }
    } else if (!read_iris_table(text, {options_, shape_, emitter()})) {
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

  IrisVisitor emitter() {
    return [this](IrisBits bits) { emit(std::move(bits)); };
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
        const std::vector<std::string>& names = archive.names();
        const auto found =
            names.size() == 1 ? names.begin() : std::ranges::find_if(names, names_masks);
        return array_planes(archive.open(found == names.end() ? "mask" : *found), shape_);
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
                                       "the file, or the array of the .npz, that holds the masks"}};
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
