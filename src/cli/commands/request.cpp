#include "cli/commands/request.hpp"

#include "core/base/error.hpp"
#include "core/base/source.hpp"

namespace fetool {
namespace {

constexpr std::size_t most_passphrase_bytes = 4096;

SecretBytes read_passphrase(const std::string& path) {
  Source source = Source::open(path);
  std::string_view line = text_of(source.peek(most_passphrase_bytes + 1));
  if (line.starts_with("\xef\xbb\xbf")) {
    line.remove_prefix(3);
  }
  line = line.substr(0, line.find_first_of("\r\n"));
  // UTF-16 or binary would be cut at a chance line break, or differ from the same words typed.
  if (line.empty() || line.size() > most_passphrase_bytes - 3 ||
      line.find('\0') != std::string_view::npos || line.starts_with('\xff')) {
    throw bad_input("{}: its first line must be the passphrase, as UTF-8 text", source.name());
  }
  return {line.begin(), line.end()};
}

}  // namespace

Passphrase passphrase_from(const std::optional<std::string>& file, Console& console) {
  if (file) {
    return {[path = *file](const std::string&, bool) { return read_passphrase(path); }, true};
  }
  return {[&console](const std::string& name, bool is_new) {
            return console.ask_passphrase(name, is_new);
          },
          false};
}

}  // namespace fetool
