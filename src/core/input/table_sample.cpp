#include "core/input/table_sample.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/input/decimal.hpp"
#include "core/input/records.hpp"

namespace fetool::input {
namespace {

CellKind kind_of_word(std::string_view word) {
  if (word.empty()) {
    return CellKind::empty;
  }
  Speller speller;
  const auto plain = Decimal::parse(word)
                         ? word
                         : speller.plain(word, {MarkMeaning::decimal, MarkMeaning::decimal});
  if (plain) {
    const bool whole = std::ranges::all_of(plain->substr(1), is_digit) && plain->front() != '.';
    return whole ? CellKind::integer : CellKind::fraction;
  }
  return marks_missing_number(word) ? CellKind::missing : CellKind::text;
}

// Favours the delimiter that leaves the most digits inside numbers. Titles and headers are at the
// top, so only the later records count, and the first cells of each are enough.
std::size_t delimiter_merit(const std::vector<Words>& records) {
  constexpr std::size_t most_letters = 4096;
  std::size_t merit = 0;
  bool cuts_across = false;  // Text is left that another delimiter would have divided.
  const std::size_t first =
      std::max(records.size() / 2, std::max<std::size_t>(records.size(), 8) - 8);
  for (const Words& record : std::span(records).subspan(first)) {
    for (const std::string_view cell : record) {
      const auto offset = static_cast<std::size_t>(cell.data() - record.front().data());
      if (offset >= most_letters) {
        break;
      }
      const CellKind kind = kind_of(cell);
      cuts_across |= kind == CellKind::text && !cell.starts_with('"') &&
                     cell.find_first_of(",;\t") != std::string_view::npos;
      const bool bare_list = kind == CellKind::list && !inside_brackets(unquoted(cell));
      const auto digits = std::ranges::count_if(cell.substr(0, most_letters - offset), is_digit);
      merit += kind == CellKind::text ? 0 : digits * (bare_list ? 1 : 2);
    }
  }
  return cuts_across ? merit / 2 : merit;
}

std::optional<char> stated_delimiter(const Options& options) {
  const auto name = options.text("delimiter");
  if (!name) {
    return std::nullopt;
  }
  for (const auto& [word, letter] : {std::pair("comma", ','),
                                     {"semicolon", ';'},
                                     {"tab", '\t'},
                                     {"\\t", '\t'},
                                     {"space", by_spaces}}) {
    if (*name == word) {
      return letter;
    }
  }
  if (name->size() != 1 || name->find_first_of("0123456789.+-eE\"\n") == 0) {
    throw usage_error("--delimiter cannot be {}", in_quotes(*name))
        .with_hint("give comma, semicolon, tab, space, or one character that is in no number");
  }
  return name->front();
}

NumberStyle infer_style(const TableSample& sample) {
  bool decimal_points = false;
  bool decimal_commas = false;
  bool integers = false;
  for (const Words& record : sample.records) {
    for (const std::string_view cell :
         std::span(record).first(std::min<std::size_t>(record.size(), 4096))) {
      const std::string_view word = unquoted(cell);
      const CellKind kind = kind_of_word(word);
      const std::size_t mark = word.find_last_of(".,");
      integers |= kind == CellKind::integer;
      if (kind == CellKind::fraction && mark != std::string_view::npos &&
          !could_be_thousands(word, word[mark])) {
        (word[mark] == '.' ? decimal_points : decimal_commas) = true;
      }
    }
  }
  // Semicolons come from the places that write decimal commas, and 1.234 for 1234.
  const bool continental = sample.delimiter == ';' && !decimal_points;
  NumberStyle style;
  if (decimal_commas || (continental && integers)) {
    style.point = MarkMeaning::unknown;
  }
  if (continental || (decimal_commas && !decimal_points)) {
    style.comma = MarkMeaning::decimal;
  }
  return style;
}

void skip_lines(TextStream& text, std::int64_t count) {
  while (count > 0) {
    const std::size_t end = text.text().find('\n');
    if (end != std::string_view::npos) {
      text.skip(end + 1);
      --count;
    } else if (!text.extend()) {
      text.skip(text.text().size());
      return;
    }
  }
}

}  // namespace

void split_cell(std::string_view cell, Words& words) {
  const std::string_view bare = unquoted(cell);
  split_list(inside_brackets(bare).value_or(bare), words);
}

CellKind kind_of(std::string_view cell) {
  const std::string_view bare = unquoted(cell);
  const CellKind kind = kind_of_word(bare);
  if (kind != CellKind::text) {
    return kind;
  }
  const auto inside = inside_brackets(bare);
  Words words;
  split_list(inside.value_or(bare).substr(0, 256), words);
  // Without brackets, it takes three numbers to tell a list from text.
  const std::size_t needed = inside ? 1 : 3;
  const auto is_number = [](std::string_view word) { return is_numeric(kind_of_word(word)); };
  return words.size() >= needed && std::ranges::all_of(std::span(words).first(needed), is_number)
             ? CellKind::list
             : CellKind::text;
}

TableSample sample_table(TextStream& text, const Options& options) {
  std::optional<char> delimiter = stated_delimiter(options);
  skip_lines(text, options.integer("skip-lines", 0, INT64_MAX).value_or(0));
  const auto announced = take_delimiter_line(text);
  delimiter = delimiter ? delimiter : announced;
  widen_for_sample(text);

  const auto mark = options.choice("decimal", {"point", "comma"});
  // The earlier wins a tie, so 1,5 is two numbers unless the user says otherwise.
  std::string candidates = mark == "comma" ? ";\t,| " : ",\t;| ";
  if (delimiter) {
    candidates = *delimiter;
  }
  TableSample sample;
  std::optional<std::size_t> best;
  for (const char candidate : candidates) {
    if (best && candidate != by_spaces && text.text().find(candidate) == std::string_view::npos) {
      continue;
    }
    std::vector<Words> records = sample_records(text, candidate);
    const std::size_t merit = delimiter_merit(records);
    if (merit > best) {
      best = merit;
      sample.delimiter = candidate;
      sample.records = std::move(records);
    }
  }
  if (mark) {
    sample.style = *mark == "point" ? NumberStyle{MarkMeaning::decimal, MarkMeaning::thousands}
                                    : NumberStyle{MarkMeaning::thousands, MarkMeaning::decimal};
  } else {
    sample.style = infer_style(sample);
  }
  return sample;
}

}  // namespace fetool::input
