#pragma once

#include <deque>
#include <exception>
#include <filesystem>
#include <functional>

#include "core/format/file_reader.hpp"

namespace fetool {

// The keys that -k leads to, opened as far as their headers.
struct FoundKeys {
  std::deque<FileReader> keys;
  bool whole_folder = false;  // They include the keys of party folders inside the one named.
  // A folder may hold keys that no command needs, so one that cannot be read matters only when no
  // other will do.
  std::exception_ptr unreadable;
};

bool names_folder(const std::string& path);

// Calls `use` with each of the fetool files that are joined in a file or pipe. A stored one, such
// as a party's key or a gallery's block, must be alone in the file that bears its name.
void for_each_file_in(const std::string& path, const std::function<void(FileReader&)>& use);

// Each path is a file of keys, a party's folder, or a whole folder that setup wrote.
FoundKeys find_keys(const std::vector<std::string>& paths);

// The same for one step. In a folder, `decrypt` also finds key shares, whatever their names. A step
// takes one client's key at most, so two stand for however many a folder has.
FoundKeys find_keys_for(std::string_view verb, const std::vector<std::string>& paths);

// `paths`, with each folder replaced by its ciphertexts in the order of their names: the files that
// end in .ct, and any others that are ciphertexts or damaged fetool files.
std::vector<std::string> with_folders_opened(const std::vector<std::string>& paths);

// `paths`, and the tokens that any whole folder among them keeps.
std::vector<std::string> with_tokens(const std::vector<std::string>& paths);

// The entries of `folder` that belong to an earlier setup: its keys, their state, and its parties.
std::vector<std::filesystem::path> earlier_setup(const std::filesystem::path& folder);

// Whether overwriting `path` would destroy a key, a token, a store or a labelled ciphertext.
bool is_irreplaceable(const std::string& path);

}  // namespace fetool
