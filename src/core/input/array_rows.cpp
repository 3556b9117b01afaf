// The rows of binary files: .npy, .npz and .fvecs.

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/input/archive.hpp"
#include "core/input/limits.hpp"
#include "core/input/rows.hpp"

namespace fetool::input {
namespace {

// The length of the array's vectors; nothing if its shape is not that of vectors.
std::optional<std::size_t> vector_length_of(const Array& array, std::optional<std::size_t> known) {
  const std::vector<std::size_t>& shape = array.shape();
  if (array.element().is_text() || shape.empty()) {
    return std::nullopt;
  }
  if (array.size() == 0) {
    return shape.back();
  }
  const std::size_t per_row = array.size() / shape.front();
  if (per_row == 1) {
    return known == 1 ? 1 : array.size();  // (d) and (d, 1) are one vector.
  }
  // Images and matrices, as in (n, 28, 28), are flattened where the known length says so.
  const auto wide = std::ranges::count_if(shape.begin() + 1, shape.end(),
                                          [](std::size_t size) { return size > 1; });
  if (wide == 1 || per_row == known) {
    return per_row;
  }
  return shape.front() == 1 && shape.size() == 3 ? std::optional(shape.back()) : std::nullopt;
}

class BinaryRows : public Rows {
 public:
  explicit BinaryRows(std::string name) : name_(std::move(name)) {}

  std::optional<std::string> id() const override { return std::nullopt; }
  std::string place() const override { return fmt::format("{}: row {}", name_, count_); }
  std::string place_of(const Row& /*row*/, std::size_t index) const override {
    return fmt::format("{}, column {}", place(), index + 1);
  }

 protected:
  std::uint64_t count() const { return count_; }
  void count_row() { ++count_; }

 private:
  std::string name_;
  std::uint64_t count_ = 0;
};

class ArrayRows : public BinaryRows {
 public:
  ArrayRows(Array array, std::optional<std::size_t> known)
      : BinaryRows(array.name()), array_(std::move(array)) {
    const auto length = vector_length_of(array_, known);
    if (array_.element().is_text()) {
      throw bad_input("{}: holds text, not numbers", array_.name());
    }
    if (!length) {
      throw bad_input("{}: has the shape {}, not (d), (n, d) or (n, 1, d)", array_.name(),
                      array_.shape_text());
    }
    if (*length > limits::vector_length) {
      throw bad_input("{}: its vectors have more than the limit of {} values", array_.name(),
                      limits::vector_length);
    }
    length_ = *length;
    is_transposed_ = array_.shape().size() == 2 && array_.shape().front() == known;
  }

  bool next(Row& row) override {
    if (array_.at_end()) {
      return false;
    }
    count_row();
    row.element = array_.element();
    row.items = array_.take(length_);
    return true;
  }

  std::string hint() const override {
    return is_transposed_ ? "the vectors seem to be the array's columns; save its transpose" : "";
  }

 protected:
  std::size_t row_total() const { return array_.size() / length_; }

 private:
  Array array_;
  std::size_t length_ = 0;
  bool is_transposed_ = false;
};

std::string choose_vector_array(const Archive& archive, const std::string& file,
                                const Expectation& expected) {
  if (const auto stated = expected.options.text("array")) {
    return *stated;
  }
  std::vector<std::string> names = archive.names();
  const auto prefer = [&](auto test) {
    if (names.size() > 1 && std::ranges::any_of(names, test)) {
      std::erase_if(names, std::not_fn(test));
    }
  };
  prefer([&](const std::string& name) { return !id_rank(name) && name != expected.id_column(); });
  prefer(names_vectors);
  prefer([&](const std::string& name) {
    const auto length = vector_length_of(archive.open(name), expected.length);
    return length && (!expected.length || length == expected.length);
  });
  if (names.size() > 1) {
    throw bad_input("{}: arrays {} and {} could each hold the vectors", file, in_quotes(names[0]),
                    in_quotes(names[1]))
        .with_hint("choose one with --array");
  }
  return names.front();
}

class ArchiveRows final : public ArrayRows {
 public:
  ArchiveRows(Archive archive, const std::string& name, const Expectation& expected)
      : ArrayRows(archive.open(name), expected.length),
        archive_(std::move(archive)),
        name_(name),
        stated_ids_(expected.id_column()) {}

  std::optional<std::string> id() const override {
    if (!ids_) {
      ids_ = read_all_ids();
    }
    return ids_->empty() ? std::nullopt : std::optional((*ids_)[count() - 1]);
  }

 private:
  std::vector<std::string> read_all_ids() const {
    std::vector<std::string> ids;
    const auto name = archive_.find_ids(stated_ids_);
    if (name && name != name_) {
      Array array = archive_.open(*name);
      if (array.size() != row_total()) {
        throw bad_input("array {} has {} for {}", in_quotes(*name), count_of(array.size(), "id"),
                        count_of(row_total(), "vector"));
      }
      while (!array.at_end()) {
        ids.push_back(array.take_id());
      }
    }
    return ids;
  }

  Archive archive_;
  std::string name_;
  std::optional<std::string> stated_ids_;
  mutable std::optional<std::vector<std::string>> ids_;  // Read when first asked for.
};

class FvecsRows final : public BinaryRows {
 public:
  explicit FvecsRows(Source& source) : BinaryRows(source.name()), source_(source) {}

  bool next(Row& row) override {
    if (source_.at_end()) {
      return false;
    }
    count_row();
    const std::uint64_t length = Element{Element::Kind::unsigned_integer}.bits(take(1).data());
    if (length > limits::vector_length) {
      throw bad_input("{}: is not a row of an .fvecs file", place());
    }
    row.element = Element{};
    row.items = take(length);
    // Small integers, read as floats, are subnormal.
    for (std::size_t index = 0; count() == 1 && index < length; ++index) {
      if (std::fpclassify(static_cast<float>(row.element->real(row.item(index)))) == FP_SUBNORMAL) {
        throw bad_input("{}: seems to hold integers, as .ivecs does, not floats", place());
      }
    }
    return true;
  }

 private:
  ByteView take(std::size_t words) {
    const ByteView bytes = source_.take(4 * words);
    if (bytes.size() < 4 * words) {
      throw bad_input("{}: is cut short, or the file is not .fvecs", place());
    }
    return bytes;
  }

  Source& source_;
};

}  // namespace

std::unique_ptr<Rows> npy_rows(Source& source, const Expectation& expected) {
  return std::make_unique<ArrayRows>(Array(source), expected.length);
}

std::unique_ptr<Rows> npz_rows(Source& source, const Expectation& expected) {
  Archive archive(source);
  const std::string name = choose_vector_array(archive, source.name(), expected);
  return std::make_unique<ArchiveRows>(std::move(archive), name, expected);
}

std::unique_ptr<Rows> fvecs_rows(Source& source) {
  return std::make_unique<FvecsRows>(source);
}

}  // namespace fetool::input
