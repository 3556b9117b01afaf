#include "cli/input/words.hpp"

#include <algorithm>

#include "cli/input/decimal.hpp"
#include "cli/input/limits.hpp"
#include "cli/input/spelling.hpp"

namespace fetool::input {
namespace {

// Whether text outside the lists has no value in it: only punctuation, calls and their keywords.
bool only_wraps_lists(std::string_view text) {
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("[(), \n"), text.size());
    if (end > 0 && !text.substr(end).starts_with('(') && text.substr(0, end).find('=') == nowhere) {
      return false;
    }
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return true;
}

CellKind kind_of_word(std::string_view word) {
  Speller speller;
  const auto plain = Decimal::parse(word)
                         ? word
                         : speller.plain(word, {MarkMeaning::decimal, MarkMeaning::decimal});
  if (plain) {
    return plain->find_first_of(".eE") == nowhere ? CellKind::integer : CellKind::fraction;
  }
  return marks_missing_number(word) ? CellKind::missing : CellKind::text;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break = "\u00a0";
  while (!text.empty() && (is_space(text.front()) || text.starts_with(no_break))) {
    text.remove_prefix(is_space(text.front()) ? 1 : no_break.size());
  }
  while (!text.empty() && (is_space(text.back()) || text.ends_with(no_break))) {
    text.remove_suffix(is_space(text.back()) ? 1 : no_break.size());
  }
  return text;
}

std::string_view unquoted(std::string_view cell) {
  cell = trimmed(cell);
  const bool quoted = cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
  return quoted ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
}

std::string cell_text(std::string_view cell) {
  const std::string_view inside = unquoted(cell);
  std::string text;
  for (std::size_t index = 0; index < inside.size(); ++index) {
    text += inside[index];
    index += cell.starts_with('"') && inside.substr(index).starts_with("\"\"") ? 1 : 0;
  }
  return text;
}

void split_list(std::string_view list, Words& words) {
  words.clear();
  list = trimmed(list);
  const bool commas = list.find(',') != std::string_view::npos;
  // One word past the limit is enough for the caller to see that the list is too long.
  while (!list.empty() && words.size() <= limits::vector_length) {
    const std::size_t end = commas ? std::min(list.find(','), list.size())
                                   : std::ranges::find_if(list, is_space) - list.begin();
    words.push_back(trimmed(list.substr(0, end)));
    list = trimmed(list.substr(std::min(end + 1, list.size())));
  }
}

Words lists_in(std::string_view cell) {
  cell = unquoted(cell);
  if ((cell.starts_with('{') && cell.ends_with('}')) ||
      (cell.starts_with('(') && cell.ends_with(')') && cell.find(',') != nowhere)) {
    return {cell.substr(1, cell.size() - 2)};
  }
  Words lists;
  std::string_view rest = cell;
  std::ptrdiff_t depth = 0;
  for (std::size_t close = rest.find(']'); close != nowhere; close = rest.find(']')) {
    const std::size_t open = std::min(rest.rfind('[', close), close);
    if (!only_wraps_lists(rest.substr(0, open))) {
      return {cell};
    }
    if (open < close) {
      lists.push_back(rest.substr(open + 1, close - open - 1));
    }
    depth += std::ranges::count(rest.substr(0, open + 1), '[') - 1;
    rest.remove_prefix(close + 1);
  }
  const bool is_whole = !lists.empty() && depth == 0 && rest.find('[') == nowhere;
  return is_whole && only_wraps_lists(rest) ? lists : Words{cell};
}

CellKind kind_of(std::string_view cell) {
  cell = unquoted(cell);
  const CellKind kind = cell.empty() ? CellKind::empty : kind_of_word(cell);
  if (kind != CellKind::text) {
    return kind;
  }
  const std::string_view list = lists_in(cell).front();
  Words words;
  split_list(list.substr(0, 256), words);
  // Without brackets, it takes three numbers to tell a list from text.
  const std::size_t needed = list.size() < cell.size() ? 1 : 3;
  const bool is_list =
      words.size() >= needed &&
      std::ranges::count(std::span(words).first(needed), CellKind::text, kind_of_word) == 0;
  return is_list ? CellKind::list : CellKind::text;
}

std::size_t values_in(std::string_view cell) {
  const CellKind kind = kind_of(cell);
  if (kind != CellKind::list) {
    return kind == CellKind::text || kind == CellKind::empty ? 0 : 1;
  }
  Words words;
  split_list(lists_in(cell).front(), words);
  return words.size();
}

}  // namespace fetool::input
