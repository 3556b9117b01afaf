#include "cli/input/file_kind.hpp"

#include <algorithm>

#include "cli/input/image/image_reader.hpp"
#include "cli/input/text_stream.hpp"
#include "cli/input/words.hpp"
#include "core/base/error.hpp"

namespace fetool::input {
namespace {

using namespace std::string_view_literals;

struct ForeignKind {
  std::string_view magic;
  std::string_view name;
  std::string_view hint;
  std::size_t offset = 0;  // Nowhere in particular, if `nowhere`.
};

constexpr std::string_view image_hint = "compute its features first, or use the ltp scheme";
constexpr std::string_view load_hint = "load it, and save the vectors with numpy.save or as CSV";
constexpr ForeignKind foreign_kinds[]{
    {"\211FETOOL\n", "a file that fetool wrote", "`fetool inspect` tells what it is"},
    {"\x89PNG", "a PNG image", image_hint},
    {"\xff\xd8\xff", "a JPEG image", image_hint},
    {"GIF87a", "a GIF image", image_hint},
    {"GIF89a", "a GIF image", image_hint},
    {"II*\0"sv, "a TIFF image", image_hint},
    {"MM\0*"sv, "a TIFF image", image_hint},
    {"WEBPVP8", "a WebP image", image_hint, 8},
    {"\0\0\0\0\x36"sv, "a BMP image", image_hint, 6},
    {"\x1f\x8b\x08", "compressed with gzip twice", "pipe it through zcat"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd", "pipe it through zstdcat"},
    {"\3757zXZ", "compressed with xz", "pipe it through xzcat"},
    {"1AY&SY", "compressed with bzip2", "pipe it through bzcat", 4},
    {"\x04\x22\x4d\x18", "compressed with LZ4", "pipe it through lz4cat"},
    {"7z\xbc\xaf", "a 7-Zip archive", "unpack it with `7z x`"},
    {"ustar", "a tar archive", "unpack it with `tar -xf`", 257},
    {"version https://git-lfs", "a Git LFS pointer", "fetch the file itself with `git lfs pull`"},
    {"<!DOCTYPE html", "an HTML page", "download the file itself, not the page that shows it"},
    {"\x89HDF", "an HDF5 file", "open it with h5py, and save the vectors with numpy.save"},
    {"PAR1\x15", "a Parquet file", "convert it with pandas: read_parquet, then to_json"},
    {"ARROW1", "an Arrow or Feather file", "convert it with pandas: read_feather, then to_json"},
    {"SQLite format 3", "an SQLite database", "export the table with `sqlite3 -csv -header`"},
    {"MATLAB ", "a MATLAB file", "save the matrix with writematrix"},
    {"X\n\0\0\0"sv, "an R data file", "save the table with write.csv"},
    {"RDX3\nX\n", "an R data file", "save the table with write.csv"},
    {"\xd0\xcf\x11\xe0", "an Excel workbook", "save the sheet as CSV"},
    {"%PDF-", "a PDF document", "ask for the table as CSV"},
    {"IxF", "a FAISS index", "save index.reconstruct_n(0, index.ntotal) with numpy.save"},
    {"\x80\x02", "a Python pickle", load_hint},
    {"\x80\x03", "a Python pickle", load_hint},
    {"\x80\x04\x95", "a Python pickle", load_hint},
    {"\x80\x05\x95", "a Python pickle", load_hint},
    {" \0B"sv, "a binary Kaldi archive", "convert it with `copy-vector ark:FILE ark,t:-`",
     nowhere}};

bool looks_binary(std::string_view start) {
  const auto controls = std::ranges::count_if(start, [](std::uint8_t letter) {
    return letter < ' ' && !is_space(static_cast<char>(letter)) && letter != '\r' && letter != 0x1b;
  });
  return controls > 1 + std::ssize(start) / 32;
}

// Only those that are read.
std::optional<FileKind> binary_kind(std::string_view start) {
  if (start.starts_with("\x93NUMPY")) {
    return FileKind::npy;
  }
  if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6")) {
    return FileKind::npz;
  }
  // These two start with a small length: of a JSON header in 8 bytes, or of a vector in 4.
  if (start.size() >= 10 && start.substr(4, 6) == "\0\0\0\0{\""sv) {
    return FileKind::safetensors;
  }
  if (start.size() >= 8 && start.substr(2, 2) == "\0\0"sv && !start.starts_with("\0\0"sv) &&
      !start.starts_with("\xff\xfe") && !start.starts_with("X\n") && start.find("ustar") != 257) {
    return FileKind::fvecs;
  }
  return std::nullopt;
}

}  // namespace

Content recognise(Source& file, const Options& options, std::string_view wanted) {
  std::shared_ptr<Source> source(&file, [](Source* /*borrowed*/) {});
  if (text_of(file.peek(3)) == "\x1f\x8b\x08") {
    source = std::make_shared<Source>(inflated(source, Wrapping::gzip));
  }
  const std::string_view start = text_of(source->peek(512));
  const auto refusal = [&](std::string_view name, std::string_view hint) {
    return bad_input("{}: is {}, not a file of {}", file.name(), name, wanted)
        .with_hint(std::string(hint));
  };
  if (start.empty()) {
    throw bad_input("{}: is empty", file.name());
  }
  const auto kind = binary_kind(start);
  if (kind && (kind != FileKind::fvecs || wanted == "vectors")) {
    return {*kind, source};
  }
  if (starts_as_utf16(start)) {
    return {FileKind::text, source};
  }
  for (const auto& [magic, name, hint, offset] : foreign_kinds) {
    if (offset == nowhere ? start.find(magic) == start.find(' ') && start.find(magic) != nowhere
                          : start.find(magic, offset) == offset) {
      throw refusal(name, hint);
    }
  }
  // A table whose first id is P5 has more on its first line, and is text.
  if (looks_like_image(bytes_of(start)) &&
      (looks_binary(start) || (start[2] == '\n' && start.find_first_of("#123456789", 3) == 3))) {
    throw refusal("a PGM or PPM image", image_hint);
  }
  if (looks_binary(start) && !options.has("encoding")) {
    throw refusal(
        "unknown binary data",
        fmt::format("{}; if it is text, name its encoding, as in --encoding UTF-16LE", load_hint));
  }
  return {FileKind::text, source};
}

}  // namespace fetool::input
