#pragma once

#include "core/format/file_reader.hpp"
#include "core/store/key_state.hpp"

namespace fetool::functions {

// A key file, and the KEY.state that remembers what it has done.
//
// Each use adds a random mark to the state, and the key's header then takes that mark. So a used
// key can tell when its state is gone, is another key's, or is an older copy: the mark is not
// there. The state is written first, which leaves no moment at which a crash would part the two.
// Nothing that a use makes may be let out before the key has its mark.
class StatefulKey {
 public:
  // `passphrase` must have unlocked the key. A key that is piped or has two names is a usage error,
  // and a used one without its state is refused by policy.
  StatefulKey(const FileReader& key, Passphrase passphrase);

  // Whether the key and its state lie where both can be rewritten.
  static bool is_writable(const FileReader& key);

  const std::string& name() const { return name_; }
  std::uint64_t file_size() const { return file_size_; }
  store::KeyState& state() { return state_; }
  bool is_marked() const { return mark_.has_value(); }

  // A secret that follows from the key's own, and so is as well protected.
  Seed derived_secret(std::string_view purpose);

  // Rewrites the key unless it has the state's newest mark. The state must be locked.
  void take_newest_mark();

 private:
  FileReader reopen();

  std::string name_;
  std::string path_;  // With no symbolic link.
  std::uint64_t file_size_;
  Header header_;
  Passphrase passphrase_;
  std::optional<store::Mark> mark_;
  store::KeyState state_;
};

// The `details` of a new key's header, with a blank mark, so that no use changes the key's size.
Json with_blank_mark(Json details = Json::object());
// The same with the mark of `key`, for whoever else rewrites it.
Json with_mark_of(const FileReader& key, Json details);

}  // namespace fetool::functions
