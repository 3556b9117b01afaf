// The arrays of a .npz, whose directory libzip reads, and those of a safetensors file.

#include <algorithm>
#include <map>

#include <dlfcn.h>
#include <libzip_name.hpp>
#include <zip.h>
#include <zlib.h>

#include "cli/input/array.hpp"
#include "cli/input/json.hpp"
#include "core/base/text.hpp"

namespace fetool::input {
namespace {

// cmake/Dependencies.cmake says why libzip is loaded only here.
void* libzip_function(const char* name) {
  static void* const library = dlopen(FETOOL_LIBZIP, RTLD_LAZY);
  void* const function = library == nullptr ? nullptr : dlsym(library, name);
  return function != nullptr
             ? function
             : throw Error(Failure::system, "a .npz file needs the library " FETOOL_LIBZIP);
}
#define LIBZIP(name) reinterpret_cast<decltype(&(name))>(libzip_function(#name))

// libzip could inflate a member too, but would leave its plaintext in freed memory.
std::shared_ptr<Source> open_member(const std::shared_ptr<zip_t>& zip, const zip_stat_t& member,
                                    const std::string& place) {
  zip_file_t* const opened = LIBZIP(zip_fopen_index)(zip.get(), member.index, ZIP_FL_COMPRESSED);
  refuse_if(opened == nullptr, "{}: is damaged or encrypted", place);
  const std::shared_ptr<zip_file_t> file(opened,
                                         [zip](zip_file_t* open) { LIBZIP(zip_fclose)(open); });
  const auto stored = [file, read = LIBZIP(zip_fread)](auto into) -> std::size_t {
    return std::max(0L, read(file.get(), into.data(), into.size()));
  };
  auto plain = std::make_shared<Source>(Source::from_function(stored, place));
  if (member.comp_method == ZIP_CM_DEFLATE) {
    plain = std::make_shared<Source>(inflated(plain, Wrapping::none));
  }
  const auto checked = [plain, wanted = member.crc, sum = 0UL](auto into) mutable -> std::size_t {
    const ByteView bytes = plain->take(std::min(into.size(), 16UL << 10));
    refuse_if(bytes.empty() && sum != wanted, "{}: is damaged", plain->name());
    sum = bytes.empty() ? sum : crc32_z(sum, bytes.data(), bytes.size());
    return std::ranges::copy(bytes, into.begin()).out - into.begin();
  };
  return std::make_shared<Source>(Source::from_function(checked, place));
}

std::vector<Array> zip_arrays(Source& source) {
  const std::string_view file = text_of(source.hold_rest());
  // Of two in a row, libzip would read only one. The record that ends an archive has 22 bytes.
  const std::size_t end = file.find("PK\5\6");
  refuse_if(end != nowhere && file.find("PK\3\4", end) == end + 22,
            Hint{"give each .npz as an input of its own"}, "{}: is several ZIP archives in a row",
            source.name());
  zip_source_t* const bytes =
      LIBZIP(zip_source_buffer_create)(file.data(), file.size(), 0, nullptr);
  const std::shared_ptr<zip_t> zip(LIBZIP(zip_open_from_source)(bytes, ZIP_RDONLY, nullptr),
                                   LIBZIP(zip_discard));
  LIBZIP(zip_source_free)(zip ? nullptr : bytes);
  refuse_if(!zip, "{}: is a ZIP archive that is damaged or cut short", source.name());
  std::vector<Array> arrays;
  std::map<std::string, std::size_t> indices;
  std::string others;
  std::size_t unclaimed = file.size();  // Members that share their bytes could inflate without end.
  zip_stat_t member{};
  for (std::size_t index = 0; LIBZIP(zip_stat_index)(zip.get(), index, 0, &member) == 0; ++index) {
    refuse_if(member.comp_size > unclaimed || index == limits::archive_members,
              "{}: is damaged, or has more than the limit of {} members", source.name(),
              limits::archive_members);
    unclaimed -= member.comp_size;
    std::string name = member.name;
    if (!name.ends_with(".npy")) {
      others += name;
      continue;
    }
    name.resize(name.size() - 4);
    const std::string place = fmt::format("{}: array {}", source.name(), in_quotes(name));
    Array array(name, place, [=] { return open_member(zip, member, place); });
    array.read_numpy_header();
    // Appending to an archive can repeat a name, and numpy then reads the last of them.
    if (const auto [known, is_new] = indices.emplace(name, arrays.size()); is_new) {
      arrays.push_back(std::move(array));
    } else {
      arrays[known->second] = std::move(array);
    }
  }
  const auto is = [&](std::string_view part) {
    return arrays.empty() && others.find(part) != nowhere;
  };
  refuse_if(is("xl/workbook") || is("content.xml"), Hint{"save the sheet as CSV"},
            "{}: is an Excel or OpenDocument workbook", source.name());
  refuse_if(is("data.pkl"), Hint{"load it, and save the tensor with numpy.save or as safetensors"},
            "{}: is a PyTorch file", source.name());
  refuse_if(is(""), Hint{"`unzip -p` pipes out a file that it holds"},
            "{}: is a ZIP archive with no numpy array in it", source.name());
  return arrays;
}

// A length in 8 bytes, that much JSON with each tensor's type, shape and range, and the data.
std::vector<Array> tensor_arrays(Source& source) {
  const ByteView file = source.hold_rest().subspan(8);
  const std::uint64_t length = Element{Element::Kind::unsigned_integer, 8}.bits(file.data() - 8);
  Source header = Source::from_memory(file.first(std::min(length, file.size())), source.name());
  const ByteView data = file.subspan(*header.size());
  JsonValues json(TextStream(header, {}));
  const Field* const tensors = json.next();
  std::vector<Array> arrays;
  std::size_t claimed = 0;
  for (const Field& tensor : tensors != nullptr ? tensors->fields : std::span<const Field>()) {
    if (const Words range = tensor["data_offsets"].cells(); range.size() == 2) {
      const std::size_t from =
          std::min<std::size_t>(parse_integer(range[0]).value_or(-1), data.size());
      const std::size_t to =
          std::clamp<std::size_t>(parse_integer(range[1]).value_or(-1), from, data.size());
      claimed += to - from;
      const std::string place = fmt::format("{}: array {}", source.name(), in_quotes(tensor.name));
      Array& array = arrays.emplace_back(tensor.name, place, [=] {
        return std::make_shared<Source>(Source::from_memory(data.subspan(from, to - from), place));
      });
      // The types are BOOL, BF16, and I, U or F with a number of bits.
      const std::string type = folded(tensor["dtype"].cell()) + " ";
      const std::size_t bits =
          parse_integer(trimmed(type).substr(type.size() > 1 ? 1 : 0)).value_or(0);
      auto element = Element::of(type[0], type == "bool " ? 1 : bits / 8);
      element = type == "bf16 " ? Element{Element::Kind::real, 2, false, true} : element;
      array.element = element.value_or(Element{});
      if (!element) {
        array.fault = bad_input("holds items of type {}, which is not read",
                                in_quotes(tensor["dtype"].cell()));
      }
      array.set_shape(tensor["shape"].cells());
    }
  }
  refuse_if(arrays.empty() || claimed != data.size(),
            "{}: is a safetensors file that is damaged or cut short", source.name());
  return arrays;
}

}  // namespace

std::vector<Array> arrays_of(const Content& file) {
  if (file.kind != FileKind::npy) {
    return (file.kind == FileKind::npz ? zip_arrays : tensor_arrays)(*file.source);
  }
  std::vector<Array> arrays{{"", file.source->name(), [file] { return file.source; }}};
  arrays[0].read_numpy_header();
  return arrays;
}

}  // namespace fetool::input
