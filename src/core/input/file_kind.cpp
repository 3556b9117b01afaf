#include "core/input/file_kind.hpp"

#include <algorithm>
#include <array>

#include "core/base/error.hpp"
#include "core/input/decimal.hpp"
#include "core/input/words.hpp"

namespace fetool::input {
namespace {

using namespace std::string_view_literals;

struct ForeignKind {
  std::string_view magic;
  std::string_view name;
  std::string_view hint;
};

constexpr std::string_view image_hint = "compute its features first, or use the ltp scheme";
constexpr std::string_view export_hint = "save the array with numpy.save, or as CSV";
constexpr std::array foreign_kinds{
    ForeignKind{"\x89"
                "FETOOL\n",
                "a file that fetool wrote", "`fetool inspect` tells what it is"},
    ForeignKind{"\x89PNG", "a PNG image", image_hint},
    ForeignKind{"\xff\xd8\xff", "a JPEG image", image_hint},
    ForeignKind{"GIF87a", "a GIF image", image_hint},
    ForeignKind{"GIF89a", "a GIF image", image_hint},
    ForeignKind{"II*\0"sv, "a TIFF image", image_hint},
    ForeignKind{"MM\0*"sv, "a TIFF image", image_hint},
    ForeignKind{"\x1f\x8b\x08", "compressed with gzip", "pipe it through zcat"},
    ForeignKind{"\x28\xb5\x2f\xfd", "compressed with zstd", "pipe it through zstdcat"},
    ForeignKind{"\xfd"
                "7zXZ",
                "compressed with xz", "pipe it through xzcat"},
    ForeignKind{"\x89HDF", "an HDF5 file", export_hint},
    ForeignKind{"PAR1\x15", "a Parquet file", export_hint},
    ForeignKind{"MATLAB ", "a MATLAB file", export_hint},
    ForeignKind{"\xd0\xcf\x11\xe0", "an Excel workbook", "save the sheet as CSV"},
    ForeignKind{"%PDF-", "a PDF document", export_hint}};

// "P5", then a width and a height. A table whose first id is P5 has more on its first line.
bool is_netpbm(std::string_view start) {
  if (start.size() < 4 || start[0] != 'P' || start[1] < '1' || start[1] > '6') {
    return false;
  }
  const std::string_view rest = trimmed(start.substr(2));
  return start[2] == '\n' && !rest.empty() && (is_digit(rest.front()) || rest.front() == '#');
}

bool looks_binary(std::string_view start) {
  const auto controls = std::ranges::count_if(start, [](char letter) {
    return static_cast<std::uint8_t>(letter) < ' ' && !is_space(letter) && letter != '\r' &&
           letter != '\x1b';
  });
  return controls > 1 + std::ssize(start) / 32;
}

}  // namespace

std::optional<std::string_view> wide_encoding(std::string_view start) {
  if (start.starts_with("\xff\xfe\0\0"sv)) {
    return "UTF-32LE";
  }
  if (start.starts_with("\0\0\xfe\xff"sv)) {
    return "UTF-32BE";
  }
  // Without a byte order mark, the zero halves of two ASCII characters tell.
  const auto has_ascii_at = [&](std::size_t low) {
    return start.size() >= 4 && start[low] != 0 && start[low + 2] != 0 && start[1 - low] == 0 &&
           start[3 - low] == 0;
  };
  if (start.starts_with("\xff\xfe") || has_ascii_at(0)) {
    return "UTF-16LE";
  }
  if (start.starts_with("\xfe\xff") || has_ascii_at(1)) {
    return "UTF-16BE";
  }
  return std::nullopt;
}

FileKind recognise(Source& source, std::string_view wanted) {
  const std::string_view start = text_of(source.peek(512));
  const auto refuse = [&](std::string_view name, std::string_view hint) {
    return bad_input("{}: is {}, not a file of {}", source.name(), name, wanted)
        .with_hint(std::string(hint));
  };
  if (start.empty()) {
    throw bad_input("{}: is empty", source.name());
  }
  if (start.starts_with("\x93NUMPY")) {
    return FileKind::npy;
  }
  if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6")) {
    return FileKind::npz;
  }
  for (const ForeignKind& kind : foreign_kinds) {
    if (start.starts_with(kind.magic)) {
      throw refuse(kind.name, kind.hint);
    }
  }
  if (wide_encoding(start)) {
    return FileKind::text;
  }
  // A length below 2^16, as a little-endian int32.
  if (start.size() >= 8 && start.substr(2, 2) == "\0\0"sv && !start.starts_with("\0\0"sv)) {
    return FileKind::fvecs;
  }
  if (is_netpbm(start) || (start.starts_with("P5 ") && looks_binary(start))) {
    throw refuse("a PGM or PPM image", image_hint);
  }
  if (start.size() > 2 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5) {
    throw refuse("a Python pickle", export_hint);
  }
  if (looks_binary(start)) {
    const bool image = start.starts_with("BM") || start.starts_with("RIFF");
    throw image ? refuse("an image", image_hint) : refuse("unknown binary data", export_hint);
  }
  return FileKind::text;
}

}  // namespace fetool::input
