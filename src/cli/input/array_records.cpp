// The records of binary files: .npy, .npz, safetensors and .fvecs.

#include <algorithm>
#include <cmath>

#include "cli/input/array.hpp"
#include "cli/input/columns.hpp"
#include "cli/input/limits.hpp"
#include "core/base/text.hpp"

namespace fetool::input {
namespace {

class ArrayVectors final : public ArrayLabels {
 public:
  ArrayVectors(const Content& file, std::optional<std::size_t> length, const Options& options)
      : arrays_(arrays_of(file)), length_(length), flattens_(options.has("flatten")) {
    const auto stated = file.kind == FileKind::npy ? std::nullopt : options.text("array");
    is_map_ = stated == "*";
    current_ = at_place(file.source->name(), [&] {
      return stated && !is_map_ ? &array_called(arrays_, *stated) : choose();
    });
    start();
    if (is_map_) {
      names = {std::string(key_name)};
    } else {
      take_labels(arrays_, {current_}, rows);
    }
  }

  bool next() override {
    if (is_map_ && line == rows && current_ != &arrays_.back()) {
      ++current_;
      start();
    }
    if (!ArrayLabels::next()) {
      return false;
    }
    cells = is_map_ ? Words{current_->name} : cells;
    element = current_->element;
    items = current_->take(current_->size / rows);
    return true;
  }

 private:
  // That of the last axis that is not 1, unless --flatten joins more.
  std::size_t length_of(const Array& array) const {
    std::size_t length = 1;
    const std::size_t axes = length_ == 1 && array.shape.size() == 1 ? 0 : array.shape.size();
    for (std::size_t axis = axes; axis > 0 && (length != length_ || axis == axes); --axis) {
      length *= length == 1 || (flattens_ && (length_ || axis > 1)) ? array.shape[axis - 1] : 1;
    }
    return length;
  }

  void start() {
    const Array& array = *current_;
    const std::size_t length = length_of(array);
    const auto axes = std::ranges::count_if(array.shape, [](auto size) { return size > 1; });
    const bool may_join = axes > 1 && (!length_ || array.size == length_ ||
                                       array.size / std::max(array.shape[0], 1UL) == length_);
    hint = arrays_.size() > 1 ? "if another array holds the vectors, name it with --array" : "";
    hint = axes > 1 && array.shape[0] == length_
               ? "the vectors seem to be the array's columns; save its transpose"
               : hint;
    hint = may_join ? "if the array's last axes make one vector, --flatten joins them" : hint;
    array.require_numbers();
    refuse_if(array.size == 0 || length > limits::vector_length,
              "{}: holds no vectors of 1 to {} values", array.place, limits::vector_length);
    refuse_if(axes > 2 && !length_ && !flattens_, Hint{hint},
              "{}: has the shape {}, not (d), (n, d) or (n, 1, d)", array.place,
              array.shape_text());
    where = array.place;
    rows = array.size / length;
    line = 0;
  }

  Array* choose() {
    std::vector<Array*> numeric;
    std::vector<Candidate> candidates;
    std::ptrdiff_t people = 0;
    bool are_single = true;
    for (Array& array : arrays_) {
      const bool is_whole = array.element.kind != Element::Kind::real;
      if (!array.fault && !array.element.is_text() && (array.size > 1 || length_ == 1) &&
          !(is_whole && id_rank(array.name))) {
        numeric.push_back(&array);
        candidates.push_back({array.name, array.name, length_of(array), is_whole});
        are_single &= array.size == length_of(array);
        const bool is_field = names_vectors(array.name) || array.name.starts_with("arr_");
        people += length_of(array) == length_.value_or(length_of(array))
                      ? 1 - 2 * static_cast<int>(is_field)
                      : 0;
      }
    }
    // An array for each person, as numpy.savez(path, **people) writes.
    is_map_ = is_map_ || (numeric.size() > 1 && are_single && people > 0);
    if (is_map_ || numeric.empty()) {
      const auto faulty =
          std::ranges::find_if(arrays_, [](const Array& array) { return array.fault.has_value(); });
      return is_map_ || faulty == arrays_.end() ? arrays_.data() : &*faulty;
    }
    return numeric[the_vector(candidates, length_, "array")];
  }

  std::vector<Array> arrays_;
  std::optional<std::size_t> length_;
  bool flattens_;
  bool is_map_;
  Array* current_;
};

class FvecsRecords final : public ArrayLabels {
 public:
  explicit FvecsRecords(const Content& file) : source_(file.source) {
    where = source_->name();
    element = Element{};
  }

  bool next() override {
    if (source_->at_end() || !ArrayLabels::next()) {
      return false;
    }
    items = take(Element{Element::Kind::unsigned_integer}.bits(take(1).data()));
    // Small integers, read as floats, are subnormal.
    for (std::size_t at = 0; line == 1 && at < items.size(); at += 4) {
      refuse_if(std::fpclassify(static_cast<float>(element->real(&items[at]))) == FP_SUBNORMAL,
                "{}: seems to hold integers, as .ivecs does, not floats", where);
    }
    return true;
  }

 private:
  ByteView take(std::size_t words) {
    refuse_if(words > limits::vector_length || source_->peek(4 * words).size() < 4 * words,
              "{}: row {}: is cut short, or the file is not .fvecs", where, line);
    return source_->take(4 * words);
  }

  std::shared_ptr<Source> source_;
};

}  // namespace

void ArrayLabels::take_labels(std::vector<Array>& arrays, const std::vector<const Array*>& chosen,
                              std::size_t count) {
  // Beside test_faces, test_labels are the labels, and train_labels are not.
  const auto is_kin = [&](const Array& array) {
    return !chosen.empty() && share_first_word(chosen[0]->name, array.name);
  };
  const bool has_kin = std::ranges::count_if(arrays, is_kin) > std::ssize(chosen);
  rows = count;
  for (Array& array : arrays) {
    const bool is_list =
        array.size == rows && (array.shape.empty() || std::ranges::max(array.shape) == rows);
    const bool is_foreign = has_kin && !is_kin(array) && array.name.find('_') != nowhere;
    if (std::ranges::count(chosen, &array) == 0 && !is_foreign &&
        (is_list || id_rank(array.name) || arrays.size() == 1)) {
      if (!is_list && !array.fault) {
        array.fault =
            bad_input("has the shape {}, not that of {}", array.shape_text(), count_of(rows, "id"));
      }
      labels_.push_back(&array);
      names.push_back(array.name);
    }
  }
}

bool ArrayLabels::next() {
  if (line == rows) {
    return false;
  }
  has_new_names = std::exchange(is_first_, false);
  ++line;
  texts_.resize(labels_.size());
  std::ranges::transform(labels_, texts_.begin(),
                         [](Array* array) { return array->fault ? "" : array->take_id(); });
  cells.assign(texts_.begin(), texts_.end());
  return true;
}

std::string ArrayLabels::text(std::size_t column) const {
  if (column < labels_.size() && labels_[column]->fault) {
    throw labels_[column]->fault->at(labels_[column]->place);
  }
  return Records::text(column);
}

std::unique_ptr<Records> array_vectors(const Content& file, std::optional<std::size_t> length,
                                       const Options& options) {
  if (file.kind == FileKind::fvecs) {
    return std::make_unique<FvecsRecords>(file);
  }
  return std::make_unique<ArrayVectors>(file, length, options);
}

}  // namespace fetool::input
