// Iris codes. Without --zip, the first part is the file that --mask names.

#include <algorithm>

#include <sodium.h>

#include "cli/input/iris_reader.hpp"
#include "core/base/text.hpp"
#include "input/numpy_files.hpp"
#include "targets/harness.hpp"

namespace fetool::fuzz {
namespace {

// The bits as 0 and 1, hex or base64.
std::string spelt(ByteView bits, std::size_t spelling) {
  std::string digits;
  Bytes packed(divide_up(bits.size(), 8), 0);
  for (std::size_t index = 0; index < bits.size(); ++index) {
    digits += static_cast<char>('0' + bits[index]);
    packed[index / 8] |= static_cast<std::uint8_t>(bits[index] << (7 - index % 8));
  }
  std::vector<char> base64(2 * packed.size() + 5);
  sodium_bin2base64(base64.data(), base64.size(), packed.data(), packed.size(),
                    sodium_base64_VARIANT_ORIGINAL);
  return std::array{digits, to_hex(packed), std::string(base64.data())}[spelling % 3];
}

void require_template_survives(const input::IrisBits& eye, iris::Shape shape,
                               std::size_t spelling) {
  const std::string file = fmt::format(R"({{"code": "{}", "mask": "{}"}})",
                                       spelt(eye.code, spelling), spelt(eye.mask, spelling + 1));
  const Outcome outcome = outcome_of(file, {}, [&](Source& source, std::string& /*results*/) {
    const auto again = input::read_iris_templates(source, {}, shape);
    require(again.size() == 1 && again[0].code == eye.code && again[0].mask == eye.mask,
            "a template comes back in every spelling");
  });
  require(!outcome.error, "a template that was read once is read again");
}

bool run_iris(const Case& input) {
  const std::string file = input.file_or_archive();
  const iris::Shape shape{input.number("rows", 1, 16).value_or(2),
                          input.number("cols", 1, 32).value_or(4),
                          input.number("cell", 1, 8).value_or(4)};
  Options options = input.options;
  std::optional<Carrier> masks;
  if (!input.parts.empty() && !options.has("zip")) {
    options.set("mask", masks.emplace(Carrier::Kind::file, input.parts.front().second).path());
  }
  std::vector<input::IrisBits> eyes;
  const Reader read = [&](Source& source, std::string& results) {
    eyes = input::read_iris_templates(source, options, shape);
    require(!eyes.empty(), "a file with no template is refused");
    for (const input::IrisBits& eye : eyes) {
      for (const ByteView bits : {ByteView(eye.code), ByteView(eye.mask)}) {
        require(bits.size() == shape.bits() && std::ranges::max(bits) <= 1,
                "a template has the layout's bits");
        results += text_of(bits);
      }
      if (eye.labels.id) {
        require_valid_id(*eye.labels.id);
        results += *eye.labels.id;
      }
    }
  };
  const Outcome outcome = outcome_from_any_source(file, options, read);
  if (!outcome.error) {
    require_template_survives(eyes.back(), shape, file.size());
  }
  require_same_when_resaved(file, options, read, outcome);
  return !outcome.error;
}

std::vector<std::string> iris_seeds() {
  using test::npy;
  const std::string digits = "01101001100101101111000000001111";
  std::string bits = digits;
  std::ranges::transform(digits, bits.begin(), [](char digit) { return digit & 1; });
  const std::string plane = npy("|b1", "(2, 4, 4)", bits);
  const std::string two = npy("|u1", "(2, 4)", "abcdefgh");
  const std::string names = npy("|S3", "(2,)", "annbob");
  const std::string masks = "\n--part masks\n";
  const std::string nested =
      R"({"code": [[[[0, 1]], [[1, 1]]], [[[0, 0]], [[1, 0]]]], "mask": [1,1,1,1,true,1.0,0,0]})";
  const std::string wrapped = R"({"k": "a", "eye": [{"code": "0x01020304", "noise": "-_-_-w=="}]})";
  return {
      R"({"iris_codes": "aZbwDw==", "mask_codes": "ffffff0f", "id": "ann"})",
      R"([{"name": 7, "iris_template": {"code": ")" + digits + R"(", "mask": "\/\/\/\/Dw"}}])",
      "--rows=2 --cols=1 --cell=4\n" + nested,
      "--array=eye --id-column=k\n" + wrapped,
      "Eyes\nid;code;mask\nann;" + digits + ";ff:ff:ff:ff\nbob;aZbwDw==;00000000\n",
      "--rows=1 --cols=2 --cell=2 --id-column=3\ncode,mask,who\n\"[0, 1, 1, 0]\",1111,7\n",
      digits + "\n" + digits + masks + "ffffffff\n0f0f0f0f\n",
      "--rows=2 --cols=3 --cell=1\n0 1 1\n1.0e+00 0 0" + masks + "[[1, 1, 1], [1, 0, 1]]",
      plane + masks + npy("|u1", "(2, 2, 4, 2)", bits, true),
      two + masks + test::npz({{"m", two}}),
      "--rows=1 --cols=1 --cell=2\n" + npy("<f4", "(2,)", test::raw<float>({0, 1})) + masks + "11",
      test::npz({{"codes", plane}, {"masks", plane}}, true),
      "--zip=stored\n\n--part codes\n" + two + masks + two + "\n--part ids\n" + names,
      "--zip=deflated --array=a --mask=\n\n--part a\n" + two + "\n--part occlusion\n" + two};
}

}  // namespace

Target iris_target() {
  return {"iris", run_iris, iris_seeds};
}

}  // namespace fetool::fuzz
