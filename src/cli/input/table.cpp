#include "cli/input/table.hpp"

#include <algorithm>

namespace fetool::input {
namespace {

bool may_divide(char letter) {
  return is_space(letter) || letter == ',' || letter == ';' || letter == '|';
}

// A quote counts if it opens and closes a cell. Otherwise one stray quote would swallow the rows
// that follow it.
std::size_t closing_quote(std::string_view text, std::size_t open, char delimiter) {
  const auto divides = [&](char letter) { return may_divide(letter) || letter == delimiter; };
  if (open > 0 && !divides(text[open - 1])) {
    return open;
  }
  std::size_t close = text.find('"', open + 1);
  while (close != nowhere && text.substr(close).starts_with("\"\"")) {
    close = text.find('"', close + 2);
  }
  return close == nowhere || close + 1 == text.size() || divides(text[close + 1]) ? close : open;
}

// A bracket may close on a later line only if it has had nothing but numbers in it.
std::size_t closing_bracket(std::string_view text, std::size_t open) {
  std::size_t depth = 0;
  bool wraps = false;
  for (std::size_t at = open; at < text.size() && depth <= limits::json_depth; ++at) {
    depth += text[at] == '[' ? 1 : 0;
    if (text[at] == ']' && --depth == 0) {
      return at;
    }
    if (text[at] == '\n' && !std::exchange(wraps, true) &&
        text.find_first_not_of("[]0123456789+-.e, ", open) != at) {
      return open;
    }
  }
  return depth > limits::json_depth ? open : nowhere;
}

// Passes over quotes or brackets that open at `at`, inside which nothing divides. After one that
// does not close, `encloses` is false, and none counts. Nowhere, if more text could close it.
std::size_t pass_enclosure(std::string_view text, std::size_t at, char delimiter, bool& encloses) {
  const std::size_t close =
      text[at] == '"' ? closing_quote(text, at, delimiter) : closing_bracket(text, at);
  encloses = close != nowhere && (close > at || text[at] == '"');
  return close;
}

// The line that `text` starts with; nothing if it may go on past the window.
std::optional<std::string_view> first_line(std::string_view text, bool complete) {
  std::size_t end = std::min(text.find('\n'), text.size());
  bool encloses = !text.starts_with("# ") && (text.substr(0, end).find('"') != nowhere ||
                                              text.substr(0, end).find('[') != nowhere);
  for (std::size_t at = 0; encloses && at < end; ++at) {
    if (text[at] == '"' || text[at] == '[') {
      at = pass_enclosure(text, at, undivided, encloses);
      if (at == nowhere && !complete) {
        return std::nullopt;
      }
      end = at > end && at != nowhere ? std::min(text.find('\n', at), text.size()) : end;
    }
  }
  return end < text.size() || complete ? std::optional(text.substr(0, end)) : std::nullopt;
}

void split_line(std::string_view line, char delimiter, Words& cells) {
  cells.clear();
  line = delimiter == by_spaces ? trimmed(line) : line;
  const char other = delimiter == by_spaces ? '\t' : delimiter;
  bool encloses = true;
  for (std::size_t start = 0, at = 0; at <= line.size() && cells.size() <= limits::record_cells;
       ++at) {
    if (at == line.size() || line[at] == delimiter || line[at] == other) {
      const std::string_view cell = line.substr(start, at - start);
      if (!cell.empty() && cell.front() > ' ' && cell.back() > ' ') {
        cells.push_back(cell);
      } else if (!cell.empty() || delimiter != by_spaces) {
        cells.push_back(trimmed(cell));
      }
      start = at + 1;
    } else if (encloses && (line[at] == '"' || line[at] == '[')) {
      const std::size_t close = pass_enclosure(line, at, delimiter, encloses);
      at = close == nowhere ? at : close;
    }
  }
}

// Nothing, a Markdown fence, the rule under a header, or "(3 rows)".
bool is_decoration(std::string_view line, char delimiter) {
  const std::string_view bare = trimmed(line);
  return (bare.empty() && (delimiter != '\t' || line.find('\t') == nowhere)) ||
         bare.starts_with("```") ||
         (bare.find_first_not_of("-+|: ") == nowhere && bare.find("---") != nowhere) ||
         (bare.starts_with('(') && (bare.ends_with(" rows)") || bare == "(1 row)") &&
          bare.find_first_not_of("0123456789", 1) == bare.find(" row"));
}

}  // namespace

std::size_t filled(const Words& row) {
  std::size_t count = row.size();
  while (count > 0 && unquoted(row[count - 1]).empty()) {
    --count;
  }
  return count;
}

Table::Table(TextStream text, const Options& options, std::int64_t lines_to_skip)
    : Records(Kind::table),
      text_(std::move(text)),
      comments_(options.choice("comments", {"yes", "no"})) {
  while (lines_to_skip > 0 && (!text_.text().empty() || !text_.complete())) {
    if (const std::size_t end = text_.text().find('\n'); end != nowhere || !text_.extend()) {
      text_.skip(end != nowhere ? end + 1 : text_.text().size());
      --lines_to_skip;
    }
  }
  const std::string_view first = text_.text().substr(0, text_.text().find('\n'));
  if (const auto bare = first.starts_with('"') ? unquoted(first) : first;
      bare.size() == 5 && bare.starts_with("sep=")) {
    announced_ = bare.back();
    text_.skip(first.size());
  }
  take_sample();
}

void Table::take_sample() {
  // Long rows cost more to look at and say more each, so fewer will do.
  const auto is_enough = [&](std::size_t size) {
    return lines_.size() >= (size < (1 << 20) ? 8U : 2U) ||
           (!lines_.empty() && size >= limits::record_bytes);
  };
  do {
    lines_.clear();
    comment_ = "";
    for (std::string_view rest = text_.text(); !rest.empty() && lines_.size() < 200;) {
      const auto found = first_line(rest, text_.complete());
      rest.remove_prefix(found ? std::min(found->size() + 1, rest.size()) : rest.size());
      if (found && is_comment(*found)) {
        comment_ = lines_.empty() ? found->substr(1) : comment_;
      } else if (found && !is_decoration(*found, '\t')) {
        lines_.push_back(*found);
      }
    }
  } while (!is_enough(text_.text().size()) && text_.extend());
}

// "#7" and "#N/A" are cells.
bool Table::is_comment(std::string_view text) const {
  return (text == "#" || text.starts_with("# ") || text.starts_with("##")) && comments_ != "no";
}

void Table::divide(std::string_view candidates, const Merit& merit) {
  const auto split_all = [&](char mark) {
    rows.clear();
    double total = 0;
    for (const std::string_view text : lines_) {
      if (!is_decoration(text, mark)) {
        split_line(text, mark, rows.emplace_back());
        total += merit(rows.back(), mark);
      }
    }
    return total;
  };
  delimiter = announced_.value_or(candidates.size() == 1 ? candidates[0] : undivided);
  double best = 0;
  for (const char candidate : announced_ ? "" : candidates) {
    if (const double total = candidate != undivided && text_.text().find(candidate) == nowhere
                                 ? 0
                                 : split_all(candidate);
        total > best) {
      delimiter = candidate;
      best = total;
    }
  }
  split_all(delimiter);
}

void Table::divide_most_lines(std::string_view candidates) {
  // Spaces divide many a name, and so yield to any other mark.
  divide(candidates, [](const Words& row, char mark) {
    const double merit = mark == by_spaces ? 0.9 : 1;
    return row.size() < 2 ? -1 : merit;
  });
}

void Table::start_at(std::size_t first, bool has_header) {
  rows_above_ = first + (has_header ? 1 : 0);
  Words header = has_header ? rows[first] : Words{};
  rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(rows_above_));
  const auto found = std::ranges::find_if(rows, [](const Words& row) { return filled(row) > 0; });
  const Words& top = found == rows.end() ? header : *found;
  std::size_t widest = std::max(filled(header), 1UL);
  for (const Words& row : rows) {
    widest = std::max(widest, filled(row));
  }
  if (has_header && header.size() + 1 == filled(top) && has_numbers) {
    header.emplace(header.begin());  // R has no name above its row names.
  } else if (split_line(comment_, delimiter, cells);
             rows_above_ == 0 && cells.size() == top.size() && has_numbers &&
             delimiter != by_spaces &&
             std::ranges::count(cells, CellKind::text, kind_of) == std::ssize(cells)) {
    header = cells;  // numpy.savetxt writes its header as a comment.
  }
  names.resize(std::min(widest, std::max(has_header ? header.size() : top.size(), 1UL)));
  std::ranges::transform(std::span(header).first(std::min(header.size(), names.size())),
                         names.begin(), cell_text);
  if (has_header && names.size() > 1 && names[0].empty()) {
    names[0] = "Unnamed: 0";  // As pandas calls it.
  }
  // A row may leave out remarks at its end, but not numbers: the rest might have shifted.
  least_width_ = filled(top) > 0 && values_in(top[filled(top) - 1]) > 0
                     ? std::min(filled(top), names.size())
                     : 0;
  starts_with_label_ =
      !top.empty() && names.size() > 1 && (values_in(top[0]) == 0 || id_rank(names[0]));
}

bool Table::next() {
  const auto holds_data = [](std::string_view cell) {
    return values_in(cell) > 0 || cell.size() > 99;
  };
  has_new_names = line == 0;
  for (text_.skip(std::exchange(taken_, 0)); !text_.text().empty() || !text_.complete();
       text_.skip(std::exchange(taken_, 0))) {
    const auto text = first_line(text_.text(), text_.complete());
    if (!text) {
      text_.extend();
      continue;
    }
    taken_ = std::min(text->size() + 1, text_.text().size());
    split_line(*text, delimiter, cells);
    const std::size_t width = filled(cells);
    const bool fits = cells.size() >= least_width_ && width <= names.size();
    if (is_comment(*text)) {
      refuse_if(!comments_ && starts_with_label_ && fits &&
                    std::any_of(cells.begin() + 1, cells.end(), holds_data),
                Hint{"say which with --comments yes or --comments no"},
                "{}: could be a comment, or a row whose id starts with '#'",
                text_.line_place(*text));
    } else if (!is_decoration(*text, delimiter) && ++rows_read_ > rows_above_ &&
               (width > 0 || !skips_empty_rows)) {
      line = text_.line_of(*text);
      if (width == 0 || !fits) {
        refuse_if(width == 0,
                  Hint{"pandas writes a row of NaNs so; --skip-empty-rows passes over such rows"},
                  "{}: every value is missing", place());
        throw bad_input("{}: has {} columns, but the table has {}", place(), width, names.size())
            .with_hint(width < names.size()
                           ? ""
                           : "put double quotes around a cell that has the delimiter in it");
      }
      cells.resize(names.size(), text->substr(text->size()));
      return true;
    }
  }
  return false;
}

}  // namespace fetool::input
