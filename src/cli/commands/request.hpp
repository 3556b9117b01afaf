#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/input/options.hpp"
#include "core/format/passphrase.hpp"

namespace fetool {

// A command, as the user typed it.
struct Request {
  std::string verb;  // "encrypt", "gallery list"
  std::vector<std::string> key_paths;
  std::vector<std::string> operands;
  std::optional<std::string> output;
  std::optional<std::string> passphrase_file;
  bool json = false;
  bool force = false;
  Options options;  // Those that belong to the verb.
};

// How the core speaks to whoever runs it. Results do not pass through here.
class Console {
 public:
  virtual ~Console() = default;
  virtual void note(const std::string& text) = 0;
  virtual void warn(const std::string& text) = 0;
  // A note that the user cannot go on without, however quiet the command is.
  virtual void tell(const std::string& text) = 0;
  virtual SecretBytes ask_passphrase(const std::string& file, bool is_new) = 0;
};

// The first line of `file` if one is named, and otherwise whatever the console's user types.
Passphrase passphrase_from(const std::optional<std::string>& file, Console& console);

}  // namespace fetool
