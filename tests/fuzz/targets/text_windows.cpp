#include "targets/text_windows.hpp"

#include "cli/input/json.hpp"
#include "cli/input/table.hpp"
#include "targets/harness.hpp"

namespace fetool::fuzz {
namespace {

void note_field(const input::Field& field, std::string& results) {
  results.append(field.place()).append(field.name).append(field.cell()).push_back('\0');
  for (const input::Field& inner : field.fields) {
    note_field(inner, results);
  }
}

void note_json(input::TextStream text, std::string& results) {
  input::JsonValues json(std::move(text));
  for (const auto* value = json.next(); value != nullptr; value = json.next()) {
    note_field(*value, results);
  }
}

// A narrow window gives a smaller sample, so the table is not left to judge its own width.
void note_lines(input::TextStream text, std::string& results) {
  input::Table table(std::move(text), {{"comments", "yes"}});
  table.divide_most_lines("");
  for (table.start_at(0, false); table.next();) {
    results.append(table.place()).append(table.cells[0]).push_back('\0');
  }
}

}  // namespace

void require_same_through_a_small_window(std::string_view file, const Options& options) {
  if (file.size() % 4 != 3 || file.starts_with("\x93NUMPY") || file.starts_with("PK") ||
      file.find("sep=") != std::string_view::npos) {
    return;
  }
  const std::size_t choice = file.size() / 4;
  const bool as_json = file.substr(0, 8).find_first_of("[{") != std::string_view::npos;
  const auto through = [&](std::size_t block) {
    return outcome_of(file, options, [&](Source& source, std::string& results) {
      input::TextStream text(source, options, block);
      if (as_json && choice % 8 != 0) {
        note_json(std::move(text), results);
      } else {
        note_lines(std::move(text), results);
      }
    });
  };
  const Outcome whole = through(file.size() + 1);
  const Outcome narrow = through(8 + choice % 7);
  // A wide window meets a fault of encoding sooner, and has more to quote.
  require(whole.error ? narrow.error.has_value() : narrow == whole,
          "the size of the window does not matter");
}

}  // namespace fetool::fuzz
