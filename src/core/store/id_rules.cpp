#include "core/store/id_rules.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <utf8proc.h>

#include "core/base/error.hpp"
#include "core/base/remedy.hpp"
#include "core/base/text.hpp"

namespace fetool::store {
namespace {

using CodePoints = std::vector<utf8proc_int32_t>;

// Nothing for text that is not UTF-8.
CodePoints code_points_of(std::string_view text, int options) {
  const ByteView bytes = bytes_of(text);
  CodePoints codes(4 * text.size());  // No character decomposes into more for each of its bytes.
  const auto count = utf8proc_decompose(bytes.data(), std::ssize(bytes), codes.data(),
                                        std::ssize(codes), static_cast<utf8proc_option_t>(options));
  codes.resize(std::clamp<std::ptrdiff_t>(count, 0, std::ssize(codes)));
  return codes;
}

bool is_blank(utf8proc_int32_t code) {
  constexpr utf8proc_int32_t empty_braille_cell = 0x2800;
  return utf8proc_category(code) == UTF8PROC_CATEGORY_ZS || code == empty_braille_cell;
}

// Unicode's Default_Ignorable_Code_Point, whose unassigned ranges utf8proc leaves out, and the
// marks for annotations.
bool is_invisible(utf8proc_int32_t code) {
  return utf8proc_get_property(code)->ignorable != 0 || code == 0x2065 ||
         (code >= 0xfff0 && code <= 0xfffc) || (code >= 0xe0000 && code <= 0xe0fff);
}

// Joiners and variation selectors choose the shapes of letters in Arabic, Indic, Mongolian and Han
// script, and of emoji. All of those come after U+0600.
bool shapes_letter(utf8proc_int32_t code, utf8proc_int32_t before) {
  const bool shapes = code == 0x200c || code == 0x200d || (code >= 0x180b && code <= 0x180f) ||
                      (code >= 0xfe00 && code <= 0xfe0f) || (code >= 0xe0100 && code <= 0xe01ef);
  return shapes && before >= 0x600 && before != code && !is_blank(before);
}

// A spreadsheet may start a cell after any comma or semicolon, drops the quotes around it, and
// takes full-width signs for plain ones. A sign before nothing but digits is a number or a
// telephone's.
bool holds_formula(std::string_view id) {
  std::string plain;
  for (const utf8proc_int32_t code : code_points_of(id, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT)) {
    plain += code < 0x80 ? static_cast<char>(code) : '?';
  }
  for (std::string_view rest = plain; !rest.empty();) {
    std::string_view cell = rest.substr(0, rest.find_first_of(",;"));
    rest.remove_prefix(std::min(cell.size() + 1, rest.size()));
    cell.remove_prefix(std::min(cell.find_first_not_of("\" "), cell.size()));
    if (cell.find_first_of("=@") == 0 ||
        (cell.find_first_of("+-") == 0 &&
         cell.find_first_not_of("0123456789 ().-", 1) != std::string_view::npos)) {
      return true;
    }
  }
  return false;
}

}  // namespace

void check_id(std::string_view id) {
  if (id.empty()) {
    throw bad_input("the id is empty");
  }
  if (id.size() > longest_id) {
    throw bad_input("the id {} is longer than {} bytes", in_quotes(id), longest_id);
  }
  if (!is_printable(id)) {
    std::string wide(id);
    std::ranges::replace_if(wide, [](char letter) { return (letter & 0x80) == 0; }, ' ');
    throw bad_input("the id {} is not printable UTF-8 text", escape_unprintable(in_quotes(id)))
        .with_remedy(is_printable(wide) ? Remedy::none : Remedy::name_encoding);
  }
}

void check_new_id(std::string_view id) {
  check_id(id);
  const CodePoints codes = code_points_of(id, 0);
  if (is_blank(codes.front()) || is_blank(codes.back())) {
    throw bad_input("the id {} starts or ends with a space", in_quotes(id));
  }
  constexpr utf8proc_int32_t ideographic_space = 0x3000;  // As in Japanese names.
  utf8proc_int32_t before = 0;
  for (const utf8proc_int32_t code : codes) {
    if ((is_invisible(code) && !shapes_letter(code, before)) ||
        (is_blank(code) && code != ' ' && code != ideographic_space)) {
      throw bad_input("the id {} has the invisible character U+{:04X} in it", in_quotes(id), code)
          .with_hint("it may have come with text that was pasted; type the id again");
    }
    before = code;
  }
  if (holds_formula(id)) {
    throw bad_input("a spreadsheet would run the id {} as a formula", in_quotes(id))
        .with_hint("only a number may start with + or -, and no id with = or @");
  }
}

std::string appearance_of(std::string_view id) {
  if (std::ranges::all_of(id, [](char letter) { return letter > ' ' && letter <= '~'; })) {
    return std::string(id);
  }
  std::string seen;
  const auto append = [&seen](utf8proc_int32_t code) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    seen += text_of(ByteView(bytes).first(utf8proc_encode_char(code, bytes.data())));
  };
  bool after_blank = false;
  for (const utf8proc_int32_t code : code_points_of(id, UTF8PROC_DECOMPOSE | UTF8PROC_IGNORE)) {
    if (is_blank(code)) {
      after_blank = !seen.empty();
    } else if (!is_invisible(code)) {
      seen.append(std::exchange(after_blank, false) ? 1 : 0, ' ');
      append(code);
    }
  }
  return seen;
}

}  // namespace fetool::store
