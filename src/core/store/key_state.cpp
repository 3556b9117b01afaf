#include "core/store/key_state.hpp"

#include <filesystem>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/random/system.hpp"
#include "core/store/copies.hpp"

namespace fetool::store {
namespace {

constexpr std::string_view by_label = "setup = ?1 AND label = ?2";

}  // namespace

std::string KeyState::path_for(const std::string& key_path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const bool is_link = fs::is_symlink(key_path, ignored) && fs::is_regular_file(key_path, ignored);
  return (is_link ? fs::canonical(key_path, ignored).string() : key_path) + ".state";
}

KeyState::KeyState(std::string path, std::string setup)
    : database_(std::move(path), key_schema(), Database::Opening::or_create),
      setup_(std::move(setup)) {}

bool KeyState::has_mark(const Mark& mark) const {
  return has_row(database_, "marks", "number = ?1 AND tag = ?2", mark.number, mark.tag);
}

std::optional<Mark> KeyState::newest_mark() const {
  Query row = database_.query("SELECT number, tag FROM marks ORDER BY number DESC LIMIT 1");
  if (!row.next()) {
    return std::nullopt;
  }
  Mark mark{row.count(0), row.text(1)};
  if (!has_mark(mark)) {
    throw bad_input("{}: damaged: its newest mark cannot be looked up", path());
  }
  return mark;
}

void KeyState::add_mark() {
  std::array<std::uint8_t, 16> tag{};
  random::system_bytes(tag);
  const auto newest = newest_mark();
  database_.run("INSERT INTO marks VALUES (?, ?)", newest ? newest->number + 1 : 1, to_hex(tag));
}

bool KeyState::knows_labels() const {
  return database_.query("SELECT 1 FROM labels WHERE setup = ?", setup_).next();
}

bool KeyState::has_label(const std::string& label) const {
  return has_row(database_, "labels", by_label, setup_, label);
}

void KeyState::add_label(const std::string& label, const std::string& vector) {
  database_.run("INSERT INTO labels VALUES (?, ?)", setup_, label);
  database_.run("INSERT INTO unsent VALUES (?, ?, ?)", setup_, label, vector);
}

std::optional<std::string> KeyState::unsent_vector(const std::string& label) const {
  has_row(database_, "unsent", by_label, setup_, label);  // For damage.
  Query row =
      database_.query("SELECT vector FROM unsent WHERE setup = ? AND label = ?", setup_, label);
  return row.next() ? std::optional(row.text(0)) : std::nullopt;
}

void KeyState::forget_unsent_vector(const std::string& label) {
  database_.run("DELETE FROM unsent WHERE setup = ? AND label = ?", setup_, label);
}

void KeyState::for_each_span_row(const std::string& label,
                                 const std::function<void(ByteView)>& take) const {
  std::int64_t count = 0;
  for (Query rows = database_.query(
           "SELECT entries FROM spans WHERE setup = ? AND label = ? ORDER BY position", setup_,
           label);
       rows.next(); ++count) {
    take(rows.bytes(0));
  }
  if (has_row(database_, "spans", "setup = ?1 AND label = ?2 AND position >= ?3", setup_, label,
              count)) {
    throw bad_input("{}: damaged: a row is missing", path());
  }
}

void KeyState::add_span_row(const std::string& label, std::size_t position, ByteView row) {
  database_.run("INSERT INTO spans VALUES (?, ?, ?, ?)", setup_, label,
                static_cast<std::int64_t>(position), row);
}

std::uint64_t KeyState::counted_keys(const std::string& label) const {
  const std::string counted = label.empty() ? setup_ : setup_ + ' ' + label;
  return has_row(database_, "issued", "setup = ?1", counted)
             ? database_.integer("SELECT keys FROM issued WHERE setup = ?", counted)
             : 0;
}

}  // namespace fetool::store
