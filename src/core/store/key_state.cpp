#include "core/store/key_state.hpp"

#include <filesystem>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/store/copies.hpp"

namespace fetool::store {
namespace {

std::string state_path(const FileReader& key) {
  const auto& path = key.source().path();
  if (!path) {
    throw usage_error("{}: a piped key has no KEY.state beside it", key.name())
        .with_hint("name the key's file with -k");
  }
  // Every name of one key must lead to one state.
  if (std::filesystem::hard_link_count(*path) > 1) {
    throw usage_error("{}: has another hard link, which would have a KEY.state of its own", *path)
        .with_hint("keep one name, or use a symbolic link");
  }
  return KeyState::path_for(*path);
}

}  // namespace

std::string KeyState::path_for(const std::string& key_path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const bool is_link = fs::is_symlink(key_path, ignored) && fs::is_regular_file(key_path, ignored);
  return (is_link ? fs::canonical(key_path, ignored).string() : key_path) + ".state";
}

KeyState::KeyState(const FileReader& key)
    : database_(state_path(key), key_schema(), Database::Opening::or_create),
      setup_(key.header().setup.id) {}

std::uint64_t KeyState::add_issued_keys(std::uint64_t count,
                                        const std::optional<std::string>& label) {
  Transaction transaction(database_);
  const std::string counted = label ? setup_ + ' ' + *label : setup_;
  has_row(database_, "issued", "setup = ?1", counted);  // For damage.
  Query total = database_.query(
      "INSERT INTO issued VALUES (?1, ?2) ON CONFLICT DO UPDATE SET keys = keys + ?2 "
      "RETURNING keys",
      counted, static_cast<std::int64_t>(count));
  total.next();
  const auto issued = static_cast<std::uint64_t>(total.count(0));
  total.next();
  transaction.commit();
  return issued;
}

void KeyState::claim_label(const std::string& label) {
  Transaction transaction(database_);
  if (has_row(database_, "labels", "setup = ?1 AND label = ?2", setup_, label)) {
    throw refusal("{}: this key has already encrypted under the label {}", database_.path(),
                  in_quotes(label))
        .with_hint("two vectors under one label would reveal their difference; use a new label");
  }
  database_.run("INSERT INTO labels VALUES (?, ?)", setup_, label);
  transaction.commit();
}

bool KeyState::knows_labels() const {
  return database_.query("SELECT 1 FROM labels WHERE setup = ?", setup_).next();
}

}  // namespace fetool::store
