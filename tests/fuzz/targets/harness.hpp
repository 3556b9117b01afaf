#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/input/options.hpp"
#include "core/base/source.hpp"

namespace fetool::fuzz {

// One input. A first line that starts with "--" holds options, as in "--header=yes --length=3".
// The file follows. After it, each line "--part NAME" starts a part, from which a target builds
// what mutation alone could not: a member of an archive, or a chunk with its checksum.
struct Case {
  explicit Case(std::string_view input);

  // An option of the target's own; nothing if it is absent or out of range.
  std::optional<std::size_t> number(std::string_view name, std::size_t least,
                                    std::size_t most) const;
  // The file, or with --zip=stored or --zip=deflated, a .npz of the parts.
  std::string file_or_archive() const;

  Options options;
  std::string file;
  std::vector<std::pair<std::string, std::string>> parts;
};

struct Target {
  std::string_view name;
  // Whether the input was accepted. A broken promise is an exception.
  bool (*run)(const Case& input);
  // Each is accepted.
  std::vector<std::string> (*seeds)();
};

Target vectors_target();
Target ids_target();
Target iris_target();
Target images_target();
Target container_target();
Target settings_target();
Target points_target();
Target serve_target();
std::vector<Target> all_targets();

void require(bool holds, std::string_view promise);
void require_valid_id(std::string_view id);

// All that a reader gave, and the error that it ended in, if any.
struct Outcome {
  std::string results;
  std::optional<std::string> error;

  bool operator==(const Outcome&) const = default;
};

using Reader = std::function<void(Source& source, std::string& results)>;

// Reads `file` from memory. An error must be short, name the file, and be bad input, or else a
// usage error if there are options to blame.
Outcome outcome_of(std::string_view file, const Options& options, const Reader& read);
// The same. One file in four is read again from a pipe or a mapped file, which must not matter.
Outcome outcome_from_any_source(std::string_view file, const Options& options, const Reader& read);

// If `file` is ASCII that was accepted, Windows line ends and UTF-16 must give the same.
void require_same_when_resaved(std::string_view file, const Options& options, const Reader& read,
                               const Outcome& outcome);

// A nameless file or a pipe that holds some bytes, and has a path while it lasts.
class Carrier {
 public:
  enum class Kind { file, pipe };
  Carrier(Kind kind, std::string_view bytes);

  std::string path() const;

 private:
  Descriptor descriptor_;
};

}  // namespace fetool::fuzz
