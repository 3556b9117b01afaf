#include "targets/harness.hpp"

#include <algorithm>
#include <stdexcept>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "input/numpy_files.hpp"

namespace fetool::fuzz {
namespace {

constexpr std::string_view descriptor_folder = "/proc/self/fd/";
constexpr std::size_t pipe_capacity = 65536;

std::string_view take_until(std::string_view& text, std::string_view end) {
  const std::string_view taken = text.substr(0, text.find(end));
  text.remove_prefix(std::min(text.size(), taken.size() + end.size()));
  return taken;
}

Options options_in(std::string_view line) {
  Options options;
  while (!line.empty()) {
    std::string_view value = take_until(line, " --");
    const std::string name(take_until(value, "="));
    // These two would have the system open whatever they name.
    if (name == "encoding") {
      value = value.starts_with('w') ? "windows-1252" : "no-such-encoding";
    } else if (name == "mask") {
      value = "occlusion";
    }
    options.set(name, std::string(value));
  }
  return options;
}

Outcome read_source(Source source, const Options& options, const Reader& read) {
  const std::string name = source.name();
  Outcome outcome;
  try {
    read(source, outcome.results);
  } catch (const Error& error) {
    const std::string_view message = error.what();
    outcome.error = fmt::format("{} ({})", message, error.hint());
    const bool is_named = message.starts_with(name + ": ") ||
                          (options.has("mask") && (message.starts_with(descriptor_folder) ||
                                                   message.starts_with(*options.text("mask"))));
    const auto keeps = [&](bool holds, std::string_view promise) {
      require(holds, holds ? "" : fmt::format("{}: {}", promise, *outcome.error));
    };
    keeps(error.failure() == Failure::bad_input
              ? is_named
              : error.failure() == Failure::usage && !options.names().empty(),
          "an error is bad input that names the file");
    keeps(message.size() <= 600, "an error is short");
    keeps(is_printable(escape_unprintable(*outcome.error)), "an error shows as one line");
  }
  return outcome;
}

Outcome read_memory(std::string_view file, const std::string& name, const Options& options,
                    const Reader& read) {
  // A block of exactly this size lets the sanitizer see a read past its end.
  const std::vector<std::uint8_t> bytes(file.begin(), file.end());
  return read_source(Source::from_memory(bytes, name), options, read);
}

}  // namespace

Case::Case(std::string_view input) {
  if (input.starts_with("--")) {
    options = options_in(take_until(input, "\n").substr(2));
  }
  constexpr std::string_view part_line = "\n--part ";
  file = take_until(input, part_line);
  while (!input.empty()) {
    std::string_view part = take_until(input, part_line);
    const std::string_view name = take_until(part, "\n");
    parts.emplace_back(name, part);
  }
}

std::optional<std::size_t> Case::number(std::string_view name, std::size_t least,
                                        std::size_t most) const {
  const auto value =
      static_cast<std::size_t>(parse_integer(options.text(name).value_or("")).value_or(-1));
  return value >= least && value <= most ? std::optional(value) : std::nullopt;
}

std::string Case::file_or_archive() const {
  return options.has("zip") ? test::npz(parts, options.text("zip") == "deflated") : file;
}

std::vector<Target> all_targets() {
  return {vectors_target(),   ids_target(),      iris_target(),   images_target(),
          container_target(), settings_target(), points_target(), serve_target()};
}

void require(bool holds, std::string_view promise) {
  if (!holds) {
    throw std::logic_error("broken promise: " + escape_unprintable(promise));
  }
}

void require_valid_id(std::string_view id) {
  require(!id.empty() && id.size() <= 1024, "an id has 1 to 1,024 bytes");
  require(id.front() != ' ' && id.back() != ' ', "an id has no spaces around it");
  require(std::ranges::none_of(id, [](std::uint8_t byte) { return byte < ' ' || byte == 0x7f; }),
          "an id has no control characters");
}

Outcome outcome_of(std::string_view file, const Options& options, const Reader& read) {
  return read_memory(file, "x", options, read);
}

Outcome outcome_from_any_source(std::string_view file, const Options& options, const Reader& read) {
  if (file.size() % 8 > 1 || file.size() > pipe_capacity) {
    return outcome_of(file, options, read);
  }
  const Carrier carrier(file.size() % 8 == 0 ? Carrier::Kind::file : Carrier::Kind::pipe, file);
  Outcome outcome = read_memory(file, carrier.path(), options, read);
  require(read_source(Source::open(carrier.path()), options, read) == outcome,
          "memory, a file and a pipe give the same");
  return outcome;
}

void require_same_when_resaved(std::string_view file, const Options& options, const Reader& read,
                               const Outcome& outcome) {
  const auto is_plain = [](char c) { return c == '\n' || c == '\t' || (c >= ' ' && c <= '~'); };
  if (outcome.error || file.size() % 4 != 2 || !std::ranges::all_of(file, is_plain)) {
    return;
  }
  const bool wide = file.size() % 8 == 2;
  std::string resaved = wide ? "\xff\xfe" : "\xef\xbb\xbf";
  for (const char letter : file) {
    for (const char unit : letter == '\n' ? std::string("\r\n") : std::string(1, letter)) {
      resaved += unit;
      resaved.append(wide ? 1 : 0, '\0');
    }
  }
  require(outcome_of(resaved, options, read) == outcome, "encoding and line ends do not matter");
}

Carrier::Carrier(Kind kind, std::string_view bytes) {
  if (kind == Kind::file) {
    descriptor_ = Descriptor(memfd_create("fuzz", 0));
    descriptor_.write_all(bytes_of(bytes), "a nameless file");
    return;
  }
  std::array<int, 2> ends{};
  require(pipe2(ends.data(), O_NONBLOCK) == 0, "the harness can make a pipe");
  descriptor_ = Descriptor(ends[0]);
  Descriptor(ends[1]).write_all(bytes_of(bytes), "a pipe");
}

std::string Carrier::path() const {
  return fmt::format("{}{}", descriptor_folder, descriptor_.number());
}

}  // namespace fetool::fuzz
