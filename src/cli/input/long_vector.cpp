#include "cli/input/long_vector.hpp"

#include <algorithm>

#include "cli/input/array.hpp"
#include "cli/input/text_stream.hpp"
#include "cli/input/values.hpp"
#include "core/base/text.hpp"

namespace fetool::input {
namespace {

Array& array_of_length(std::vector<Array>& arrays, const Options& options, std::size_t length) {
  if (const auto stated = options.text("array"); stated && !arrays[0].name.empty()) {
    return array_called(arrays, *stated);
  }
  Names fitting;
  for (const Array& array : arrays) {
    if (array.size == length) {
      fitting.push_back(array.name);
    }
  }
  refuse_doubt("values", "array", fitting);
  return fitting.empty() ? *std::ranges::max_element(arrays, {}, &Array::size)
                         : array_called(arrays, fitting[0]);
}

// Finds the numbers of a text, and holds it to one of the two layouts. They leave no room for a
// second column, a second vector or decimal commas to pass as values.
class NumberScanner {
 public:
  NumberScanner(Source& source, const Options& options)
      : text_(source, options),
        lines_to_skip_(options.integer("skip-lines", 0, INT64_MAX).value_or(0) +
                       (options.choice("header", {"yes", "no"}) == "yes" ? 1 : 0)) {}

  // Up to `count` more, which last until the next call.
  void next(std::size_t count, Words& words) {
    text_.skip(std::exchange(at_, 0));
    spans_.clear();
    while (spans_.size() < count) {
      const std::string_view text = text_.text();
      const std::size_t end = std::find_if(text.begin() + at_, text.end(), is_gap) - text.begin();
      if (end == text.size() && text_.extend()) {
        continue;
      }
      if (at_ == text.size()) {
        break;
      }
      if (end == at_) {
        pass_gap(text[at_++]);
      } else if (const std::size_t start = std::exchange(at_, end); lines_to_skip_ == 0) {
        count_word(text.substr(start));
        spans_.emplace_back(start, end - start);
      }
    }
    words.clear();
    for (const auto& [start, size] : spans_) {
      words.push_back(text_.text().substr(start, size));
    }
  }

 private:
  static bool is_gap(char letter) {
    return is_space(letter) || letter == ',' || letter == '[' || letter == ']';
  }

  void pass_gap(char letter) {
    if (letter == '\n') {
      lines_to_skip_ -= lines_to_skip_ > 0 ? 1 : 0;
      on_new_line_ = true;
    } else if (letter == ',' && lines_to_skip_ == 0 && !std::exchange(after_word_, false)) {
      throw bad_input("{}: a value is missing", text_.column_place(text_.text().substr(at_ - 1)));
    }
  }

  void count_word(std::string_view rest) {
    const bool starts_line = std::exchange(on_new_line_, false);
    is_column_ = words_ == 1 ? starts_line : is_column_;
    if (words_++ > 1 && starts_line != is_column_) {
      throw bad_input("{}: a vector this long must be one line, or have one value on each",
                      text_.line_place(rest))
          .with_hint("save it with numpy.save, or with no index and no header");
    }
    after_word_ = true;
  }

  TextStream text_;
  std::uint64_t lines_to_skip_;
  std::size_t at_ = 0;  // In the window.
  std::vector<std::pair<std::size_t, std::size_t>> spans_;
  std::uint64_t words_ = 0;
  bool on_new_line_ = true;
  bool after_word_ = false;
  bool is_column_ = false;
};

}  // namespace

void read_long_vector(Source& source, const Options& options, std::size_t length,
                      const IntegerRange& range, std::size_t piece, const TakePiece& take) {
  for (const char* option : {"columns", "delimiter", "decimal", "id-column"}) {
    if (options.has(option)) {
      throw usage_error("--{} does not apply to a vector of {} values", option, length);
    }
  }
  const Content file = recognise(source, options, "one long vector");
  std::size_t done = 0;
  Values values;
  values.place_of = [&](std::size_t index) {
    return fmt::format("{}: value {}", source.name(), done + index + 1);
  };
  if (file.kind != FileKind::text) {
    std::vector<Array> arrays = arrays_of(file);
    Array& array =
        *at_place(source.name(), [&] { return &array_of_length(arrays, options, length); });
    array.require_numbers();
    refuse_if(array.size != length, "{}: has {}, not {}", array.place,
              count_of(array.size, "value"), length);
    refuse_if(std::ranges::count(array.shape, length) == 0 && !options.has("flatten"),
              Hint{"if the array's axes make one vector, --flatten joins them"},
              "{}: has the shape {}", array.place, array.shape_text());
    values.element = array.element;
    for (; done < length; done += values.size()) {
      values.items = array.take(std::min(piece, length - done));
      take(values.integers(range));
    }
    return;
  }
  NumberScanner scanner(*file.source, options);
  for (; done < length; done += values.size()) {
    const std::size_t wanted = std::min(piece, length - done);
    scanner.next(wanted, values.words);
    const auto units = values.integers(range);
    refuse_if(units.size() < wanted, "{}: has {}, not {}", source.name(),
              count_of(done + units.size(), "value"), length);
    take(units);
  }
  scanner.next(1, values.words);
  refuse_if(!values.words.empty(), Hint{"if the first is a header, give --header yes"},
            "{}: has more than {} values", source.name(), length);
}

}  // namespace fetool::input
