#include "cli/input/json.hpp"

#include <algorithm>
#include <ranges>

// RapidJSON 1.1 adds to a null pointer to see that its empty buffer must grow.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("pointer-overflow"))), apply_to = function)
#endif
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#ifdef __clang__
#pragma clang attribute pop
#endif

namespace fetool::input {
namespace {

// RapidJSON names the methods that it calls, and finds them by those names alone.
// NOLINTBEGIN(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)

// RapidJSON's one buffer, which holds the token at hand.
struct TokenBuffer {
  SecretBytes bytes;

  void* Realloc(void* /*old*/, std::size_t /*old_size*/, std::size_t size) {
    bytes.resize(size);
    return bytes.data();
  }
  static void Free(void* /*block*/) {}
};

// Feeds RapidJSON from the window, and builds a Field of what it reports.
class FieldBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, FieldBuilder> {
 public:
  FieldBuilder(TextStream& text, std::size_t offset, Field& root, bool keeps_lists)
      : text_(text),
        window_(text.text()),
        offset_(offset),
        token_(offset),
        root_(root),
        keeps_lists_(keeps_lists) {}

  [[gnu::always_inline]] char Peek() {
    return offset_ < window_.size() || refill() ? window_[offset_] : '\0';
  }
  [[gnu::always_inline]] char Take() {
    const char letter = Peek();
    offset_ += letter != 0 ? 1 : 0;
    return letter;
  }
  std::size_t Tell() const { return offset_; }
  // These three are only for parsing in place.
  static char* PutBegin() { return nullptr; }
  static void Put(char /*letter*/) {}
  static std::size_t PutEnd(char* /*begin*/) { return 0; }

  bool Null() { return word(4); }
  bool Bool(bool truth) { return word(truth ? 4 : 5); }
  bool RawNumber(const char* /*digits*/, unsigned size, bool /*copy*/) { return word(size); }
  bool Key(const char* key, unsigned size, bool /*copy*/) {
    key_.assign(key, size);
    token_ = offset_;
    return true;
  }
  bool String(const char* text, unsigned size, bool /*copy*/) {
    Field& field = add(Field::Kind::text, window_.find('"', token_) + 1, offset_ - 1);
    if (field.written() != std::string_view(text, size)) {
      field.decoded.assign(text, text + size);
      field.end = size == 0 ? field.begin : field.end;
    }
    return true;
  }
  bool StartObject() { return open(Field::Kind::object); }
  bool StartArray() { return open(keeps_lists_ ? Field::Kind::list : Field::Kind::array); }
  bool EndObject(unsigned /*count*/) { return close(); }
  bool EndArray(unsigned /*count*/) { return close(); }
  // NOLINTEND(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)

 private:
  [[gnu::noinline]] bool refill() {
    require(offset_ < token_ + limits::record_bytes, "has more bytes in a value than",
            limits::record_bytes);
    const bool more = text_.extend(limits::json_bytes);
    window_ = text_.text();
    return more && offset_ < window_.size();
  }

  void require(bool holds, std::string_view limit, std::size_t most) const {
    if (!holds) {
      throw bad_input("{}: {} the limit of {}", text_.column_place(window_.substr(offset_)), limit,
                      most);
    }
  }

  Field& add(Field::Kind kind, std::size_t begin, std::size_t end) {
    if (!open_.empty() && open_.back()->kind == Field::Kind::list) {
      Words words;
      split_list(window_.substr(open_.back()->begin + 1, token_ - open_.back()->begin - 1), words);
      open_.back()->kind = Field::Kind::array;
      for (const std::string_view word : words) {
        const std::size_t start = word.data() - window_.data();
        add(Field::Kind::word, start, start + word.size());
      }
    }
    require(++fields_ <= limits::json_fields, "has more fields than", limits::json_fields);
    token_ = offset_;
    Field& field = open_.empty() ? root_ : open_.back()->fields.emplace_back();
    return field = {kind, std::exchange(key_, ""), &text_, begin, end};
  }

  bool word(std::size_t size) {
    if (open_.empty() || open_.back()->kind != Field::Kind::list) {
      add(Field::Kind::word, offset_ - size, offset_);
    } else {
      token_ = offset_;
      require(++open_.back()->count <= limits::vector_length, "a list is longer than",
              limits::vector_length);
    }
    return true;
  }

  bool open(Field::Kind kind) {
    require(open_.size() < limits::json_depth, "is nested deeper than", limits::json_depth);
    open_.push_back(&add(kind, offset_ - 1, offset_));
    return true;
  }

  bool close() {
    // After a trailing comma, RapidJSON reports the end before it takes the bracket.
    const bool is_taken = window_[offset_ - 1] == ']' || window_[offset_ - 1] == '}';
    open_.back()->end = token_ = offset_ + (is_taken ? 0 : 1);
    open_.pop_back();
    return true;
  }

  TextStream& text_;
  std::string_view window_;
  std::size_t offset_;
  std::size_t token_;  // Where the last one ended.
  Field& root_;
  bool keeps_lists_;
  std::vector<Field*> open_;
  std::string key_;
  std::size_t fields_ = 0;
};

}  // namespace

bool starts_as_json(const TextStream& text) {
  const std::string_view start = trimmed(text.text());
  const std::string_view rest =
      start.starts_with("```") ? trimmed(start.substr(std::min(start.find('\n'), start.size())))
                               : start;
  if (!rest.starts_with('[')) {
    // {1,2,3} is an array as PostgreSQL prints it.
    return rest.starts_with("//") ||
           (rest.starts_with('{') && trimmed(rest.substr(1)).find_first_of("\"'}/") == 0);
  }
  const std::string_view first = rest.substr(0, rest.find(']'));
  if (first.find_first_of("{\"") != nowhere) {
    return true;
  }
  // Python prints [1. 2.] and [np.float32(1)], and "[1,2],ann" is a row.
  Words words;
  split_list(first.substr(first.rfind('[') + 1), words);
  words.resize(words.size() - (first.size() == rest.size() && !words.empty() ? 1 : 0));
  const bool is_printed =
      (words.size() > 1 && first.find(',') == nowhere) || std::ranges::any_of(words, [](auto word) {
        return word.find_first_of("+.") == 0 || word.ends_with(')') || word.ends_with('.');
      });
  const std::size_t next = rest.find_first_not_of(",;|\t ", first.size() + 1);
  return !is_printed &&
         (next == nowhere || first.rfind('[') > 0 || rest.find_first_of("\n[", next) == next);
}

std::string_view Field::cell() const {
  const bool is_missing = kind == Kind::word && (written() == "null" || written() == "NaN");
  return decoded.empty() ? written().substr(0, is_missing ? 0 : nowhere)
                         : text_of(bytes_of(decoded));
}

Words Field::cells() const {
  Words words(fields.size());
  std::ranges::transform(fields, words.begin(), &Field::cell);
  if (kind == Kind::list) {
    split_list(written().substr(1, end - begin - 2), words);
    std::ranges::replace(words, "null", "");
  }
  return words;
}

const Field& Field::operator[](std::string_view key) const {
  static const Field absent;
  const auto found = std::ranges::find(fields | std::views::reverse, key, &Field::name);
  return found == fields.rend() ? absent : *found;
}

// The next character that is not white space, a comment or a Markdown fence; 0 at the end.
char JsonValues::peek() {
  for (bool in_comment = false;; ++offset_) {
    if (offset_ + 2 > text_.text().size()) {
      text_.extend(limits::json_bytes);
    }
    const std::string_view rest = text_.text().substr(offset_);
    if (rest.empty()) {
      return 0;
    }
    in_comment =
        (in_comment && rest[0] != '\n') || rest.starts_with("//") || rest.starts_with("``");
    if (!in_comment && !is_space(rest[0])) {
      return rest[0] == 0 ? '?' : rest[0];
    }
  }
}

// Passes the punctuation before a value. False at the end.
bool JsonValues::find_value() {
  const bool has_comma = peek() == ',';  // Lines copied out of an array keep theirs.
  offset_ += has_comma ? 1 : 0;
  if (in_array_ && peek() == ']') {
    ++offset_;
    in_array_ = false;
    offset_ += peek() == ',' ? 1 : 0;
  } else if (in_array_ && !has_comma) {
    throw bad_input("{}: is not valid JSON: ',' or ']' is missing",
                    text_.column_place(text_.text().substr(offset_)));
  }
  if (!in_array_ && peek() == '[') {
    const std::size_t start = offset_++;
    const char inside = peek();
    in_array_ = inside == '[' || inside == '{' || (!keeps_lists_ && inside != ']');
    offset_ = in_array_ ? offset_ : start;
  }
  return in_array_ || peek() != 0;
}

const Field* JsonValues::next() {
  text_.skip(std::exchange(offset_, 0));
  if (!find_value()) {
    return nullptr;
  }
  using namespace rapidjson;
  constexpr unsigned flags = kParseStopWhenDoneFlag | kParseNumbersAsStringsFlag |
                             kParseNanAndInfFlag | kParseCommentsFlag | kParseTrailingCommasFlag;
  FieldBuilder builder(text_, offset_, value_, keeps_lists_);
  TokenBuffer buffer;
  const ParseResult result =
      GenericReader<UTF8<>, UTF8<>, TokenBuffer>(&buffer).Parse<flags>(builder, builder);
  if (result.IsError()) {
    const std::string_view rest = text_.text().substr(result.Offset());
    const std::string_view cause = GetParseError_En(result.Code());
    throw bad_input("{}: {} JSON: {}", text_.column_place(rest),
                    rest.empty() ? "the text ends inside its" : "is not valid",
                    cause.substr(0, cause.size() - 1))
        .with_hint(rest.starts_with('\'') ? "Python printed it so; save it with json.dump" : "");
  }
  offset_ = builder.Tell();
  is_listed_ = is_listed_ || in_array_ || peek() != 0;
  return &value_;
}

}  // namespace fetool::input
