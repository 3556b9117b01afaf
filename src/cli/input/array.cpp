#include "cli/input/array.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>

#include <fmt/format.h>
#include <utf8proc.h>

#include "cli/input/limits.hpp"
#include "cli/input/words.hpp"
#include "core/base/text.hpp"

namespace fetool::input {
namespace {

// What follows `key` in the Python dictionary that is a header.
std::string_view header_value(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  return colon == nowhere ? "" : trimmed(header.substr(colon + 1));
}

Element parse_element(std::string_view description) {
  refuse_if(description.starts_with('['),
            Hint{"save the one field, as in numpy.save(path, records['embedding'])"},
            "holds records with named fields");
  const std::string_view type =
      description.empty() ? "" : description.substr(1, description.find(description[0], 1) - 1);
  refuse_if(type.find('O') == 1,
            Hint{"save numpy.stack(vectors), or for ids numpy.array(ids, dtype=str)"},
            "holds pickled Python objects, which are never read");
  const auto element =
      type.size() > 2 && type.find_first_of("<>|=") == 0
          ? Element::of(type[1], parse_integer(type.substr(2)).value_or(0), type[0] == '>')
          : std::nullopt;
  refuse_if(!element, Hint{"convert it first, as in array.astype('float64')"},
            "holds items of type {}, which is not read", in_quotes(type));
  return *element;
}

}  // namespace

void Array::read_numpy_header() {
  const std::shared_ptr<Source> source = open_();
  const auto take_exactly = [&](std::size_t count) {
    refuse_if(count > limits::array_header_bytes || source->peek(count).size() < count,
              "{}: its header is cut short, or longer than the limit of 64 KiB", place);
    return source->take(count);
  };
  const ByteView start = take_exactly(8);
  const std::uint8_t version = start[6];
  refuse_if(!text_of(start).starts_with("\x93NUMPY") || version < 1 || version > 3,
            "{}: is not a numpy array of versions 1 to 3", place);
  const Element length{Element::Kind::unsigned_integer, version == 1 ? 2U : 4U};
  const auto header = text_of(take_exactly(length.bits(take_exactly(length.size).data())));
  header_bytes_ = source->position();
  const std::string_view order = header_value(header, "fortran_order");
  const std::string_view tuple = header_value(header, "shape");
  refuse_if(!tuple.starts_with('(') || tuple.find(')') == nowhere ||
                !(order.starts_with("True") || order.starts_with("False")),
            "{}: its header is damaged", place);
  try {
    element = parse_element(header_value(header, "descr"));
  } catch (const Error& error) {
    fault = error;
  }
  Words sizes;
  split_list(tuple.substr(1, tuple.find(')') - 1), sizes);
  set_shape(sizes);
  fortran_order_ = order.starts_with("True") && shape.size() > 1;
}

void Array::set_shape(const Words& sizes) {
  std::size_t bytes = element.size;
  for (const std::string_view text : sizes) {
    const auto extent = parse_integer(text.substr(0, text.find('L')));  // Python 2 wrote 128L.
    refuse_if(!extent || static_cast<std::size_t>(*extent) > limits::array_bytes / bytes ||
                  sizes.size() > limits::array_dimensions,
              "{}: its shape is damaged, or passes the limit of 1 TiB or 8 dimensions", place);
    shape.push_back(*extent);
    size *= *extent;
    bytes *= std::max<std::size_t>(*extent, 1);
  }
}

std::string Array::shape_text() const {
  return fmt::format("({})", fmt::join(shape, ", "));
}

void Array::require_numbers() const {
  if (fault || element.is_text()) {
    throw fault.value_or(bad_input("holds text, not numbers")).at(place);
  }
}

ByteView Array::take_stored(std::size_t count) {
  if (!source_) {
    source_ = open_();
    source_->take(header_bytes_ - source_->position());
  }
  const ByteView bytes = source_->take(count * element.size);
  if (bytes.size() < count * element.size) {
    throw bad_input("{}: is cut short: its header promises the shape {}", place, shape_text());
  }
  return bytes;
}

ByteView Array::take_transposed(std::size_t count) {
  // Memory grows only as bytes arrive, whatever the header promises.
  for (std::size_t held = stored_.size() / element.size; held < size;) {
    const std::size_t block = std::min(size - held, std::size_t{1} << 12);
    const ByteView bytes = take_stored(block);
    stored_.resize(stored_.size() + bytes.size());
    std::ranges::copy(bytes, stored_.data() + held * element.size);
    held += block;
  }
  items_.resize(count * element.size);
  for (std::size_t item = 0; item < count; ++item) {
    std::size_t rest = taken_ + item;
    std::size_t offset = 0;
    for (const std::size_t extent : shape | std::views::reverse) {
      offset = offset * extent + rest % extent;
      rest /= extent;
    }
    std::memcpy(&items_[item * element.size], &stored_[offset * element.size], element.size);
  }
  return items_;
}

ByteView Array::take(std::size_t count) {
  const ByteView bytes = fortran_order_ ? take_transposed(count) : take_stored(count);
  taken_ += count;
  if (taken_ < size) {
    return bytes;
  }
  items_ = SecretBytes(bytes.begin(), bytes.end());
  refuse_if(!std::exchange(source_, nullptr)->at_end(),
            Hint{"if several arrays were saved to one file, join them and save once"},
            "{}: has more data after its array of shape {}", place, shape_text());
  return items_;
}

std::string Array::take_id() {
  const ByteView item = take(1);
  std::string id;
  if (element.kind == Element::Kind::unicode) {
    const Element letter{Element::Kind::signed_integer, 4, element.big_endian};
    for (std::size_t offset = 0; offset < item.size(); offset += 4) {
      std::array<std::uint8_t, 4> bytes{0xff};  // What is no character stays no UTF-8.
      const auto code = static_cast<utf8proc_int32_t>(letter.bits(&item[offset]));
      id += text_of(ByteView(bytes).first(std::max(1L, utf8proc_encode_char(code, bytes.data()))));
    }
  } else {
    Element::DecimalText text;
    id = element.is_text() ? text_of(item) : element.decimal(item.data(), text);
  }
  id.erase(id.find_last_not_of('\0') + 1);
  return element.is_text() || kind_of(id) == CellKind::integer ? std::string(trimmed(id)) : "";
}

Array& array_called(std::vector<Array>& arrays, const std::string& name) {
  const auto found = std::ranges::find(arrays, name, &Array::name);
  Names names(std::min(arrays.size(), 20UL));
  std::ranges::transform(std::span(arrays).first(names.size()), names.begin(), &Array::name);
  refuse_if(found == arrays.end(), Hint{suggest(name, names)}, "has no array called {}",
            in_quotes(name));
  return *found;
}

}  // namespace fetool::input
