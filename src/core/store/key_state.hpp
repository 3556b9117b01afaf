#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/store/database.hpp"

namespace fetool::store {

// One use of a key, by which the key's file knows its own state.
struct Mark {
  std::int64_t number;
  std::string tag;  // Random.

  bool operator==(const Mark&) const = default;
};

// What must be remembered of a key file between commands, kept beside it in KEY.state. Every
// look-up is by an index, so none gets slower with the key's history. Changes need the lock.
class KeyState {
 public:
  // Makes the file if it is missing. Records are those of one setup, so that a new key under an old
  // name starts afresh.
  KeyState(std::string path, std::string setup);

  // A symbolic link leads to the state of the key that it points to.
  static std::string path_for(const std::string& key_path);

  const std::string& path() const { return database_.path(); }
  Transaction lock() { return Transaction(database_); }

  bool has_mark(const Mark& mark) const;
  std::optional<Mark> newest_mark() const;
  void add_mark();

  bool knows_labels() const;
  bool has_label(const std::string& label) const;
  // `vector` is a fingerprint of what was encrypted, kept until the ciphertext has been written.
  void add_label(const std::string& label, const std::string& vector);
  std::optional<std::string> unsent_vector(const std::string& label) const;
  void forget_unsent_vector(const std::string& label);

  // Below, `label` is empty for keys that serve no one round.

  // The basis of the rows that were issued, in order. The caller authenticates each row.
  void for_each_span_row(const std::string& label, const std::function<void(ByteView)>& take) const;
  void add_span_row(const std::string& label, std::size_t position, ByteView row);
  // The number of function keys that releases up to 0.2.0 issued.
  std::uint64_t counted_keys(const std::string& label) const;

 private:
  Database database_;
  std::string setup_;
};

}  // namespace fetool::store
