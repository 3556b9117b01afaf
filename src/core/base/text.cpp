#include "core/base/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include <fmt/core.h>
#include <sodium.h>
#include <utf8proc.h>

namespace fetool {
namespace {

// The length of the printable character that `text` starts with, or 0.
std::size_t printable_prefix(std::string_view text) {
  utf8proc_int32_t code = 0;
  const auto length = utf8proc_iterate(bytes_of(text).data(), std::ssize(text), &code);
  const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return length < 0 || control || reorders || code == 0xfeff ? 0 : length;
}

// Counts insertions, deletions, substitutions and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> two_back(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_back.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t change = a[i - 1] == b[j - 1] ? 0 : 1;
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_back[j - 2] + 1);
      }
    }
  }
  return row.back();
}

template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  Number value{};
  const char* const end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value);
  return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

}  // namespace

bool is_printable(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = printable_prefix(text);
    if (length == 0) {
      return false;
    }
    text.remove_prefix(length);
  }
  return true;
}

std::string escape_unprintable(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const std::size_t length = printable_prefix(text);
    if (length == 0) {
      escaped += fmt::format("\\x{:02x}", static_cast<std::uint8_t>(text.front()));
    } else {
      escaped += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return escaped;
}

std::string in_quotes(std::string_view text) {
  std::size_t shown = 60;
  if (text.size() <= shown) {
    return fmt::format("'{}'", text);
  }
  while (shown > 0 && (text[shown] & 0xc0) == 0x80) {
    --shown;
  }
  return fmt::format("'{}...'", text.substr(0, shown));
}

std::optional<std::string> nearest_spelling(std::string_view typed,
                                            const std::vector<std::string>& candidates) {
  std::optional<std::string> nearest;
  std::size_t least = typed.size() / 4 + 2;
  for (const std::string& candidate : candidates) {
    const bool abbreviates = typed.size() >= 3 && candidate.starts_with(typed);
    const std::size_t distance = abbreviates ? 1 : edit_distance(typed, candidate);
    if (distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string suggest(std::string_view typed, const std::vector<std::string>& candidates) {
  const auto nearest = nearest_spelling(typed, candidates);
  return nearest ? fmt::format("did you mean '{}'?", *nearest)
                 : "choose from " + join(candidates, ", ");
}

std::string join(const std::vector<std::string>& words, std::string_view separator) {
  std::string joined;
  for (const std::string& word : words) {
    if (&word != words.data()) {
      joined += separator;
    }
    joined += word;
  }
  return joined;
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string human_size(std::uint64_t bytes) {
  if (bytes < 1000) {
    return fmt::format("{} B", bytes);
  }
  auto size = static_cast<double>(bytes) / 1000;
  std::string_view prefixes = "KMGTPE";
  while (size >= 999.95) {
    size /= 1000;
    prefixes.remove_prefix(1);
  }
  return fmt::format("{:.1f} {}B", size, prefixes.front());
}

std::string to_hex(ByteView bytes) {
  std::string hex(2 * bytes.size(), '0');
  sodium_bin2hex(hex.data(), hex.size() + 1, bytes.data(), bytes.size());
  return hex;
}

bool from_hex(std::string_view hex, std::span<std::uint8_t> bytes) {
  return hex.size() == 2 * bytes.size() &&
         sodium_hex2bin(bytes.data(), bytes.size(), hex.data(), hex.size(), nullptr, nullptr,
                        nullptr) == 0;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  return parse_whole<std::int64_t>(text);
}

std::optional<double> parse_real(std::string_view text) {
  const auto value = parse_whole<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

}  // namespace fetool
