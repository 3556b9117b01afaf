#include "cli/input/iris_reader.hpp"

#include "input/files.hpp"

namespace fetool::test {
namespace {

// 2 rows of 3 cells of 4 bits. The code is a5 3c 0f and the mask is ff f0 fe.
constexpr iris::Shape tiny_shape{2, 3, 4};
const std::string tiny_code = "101001010011110000001111";
const std::string tiny_mask = "111111111111000011111110";

std::string bit_bytes(std::string digits) {
  for (char& digit : digits) {
    digit &= 1;
  }
  return digits;
}

std::vector<input::IrisBits> eyes_in(std::string_view file, const Options& options = {}) {
  Source source = Source::from_memory(bytes_of(file), "x");
  return input::read_iris_templates(source, options, tiny_shape);
}

void expect_tiny_eyes(const std::vector<input::IrisBits>& eyes, std::size_t count) {
  ASSERT_EQ(eyes.size(), count);
  for (const input::IrisBits& eye : eyes) {
    EXPECT_EQ(text_of(eye.code), bit_bytes(tiny_code));
    EXPECT_EQ(text_of(eye.mask), bit_bytes(tiny_mask));
  }
}

TEST(IrisReader, ReadsJsonTablesAndArchives) {
  const std::string eye =
      R"({"iris_codes":"pTwP","mask_codes":"\/\/D+","iris_code_version":"v0.1"})";
  const std::string masks = npy("|b1", "(2, 2, 3, 4)", bit_bytes(tiny_mask + tiny_mask));
  expect_tiny_eyes(eyes_in(eye), 1);
  for (const std::string& file : Strings{
           fmt::format("[{0},{0}]", eye),
           fmt::format(R"({0} {{"error":null,"iris_template":{0},"metadata":{{"a":[1]}}}})", eye),
           fmt::format(R"({{"mask":"{}","code":"A53C0F"}} {{"mask":"fff0fe","code":
             [[1,0,1,0,0,1,0,1,0,0,1,1],[true,true,0,0,0,0,0,0,1,1,1,1]]}})",
                       tiny_mask),
           "id,code,mask\nann,a53c0f,fff0fe\nbob,pTwP,//D+\n",
           npz({{"masks", masks}, {"codes", npy("|u1", "(2, 3)", "\xa5\x3c\x0f\xa5\x3c\x0f")}},
               true),
       }) {
    SCOPED_TRACE(file);
    expect_tiny_eyes(eyes_in(file), 2);
  }
  EXPECT_EQ(eyes_in("{\"iris_template\":" + eye + ",\"id\":\"ann\"}").front().labels.id, "ann");

  const std::string unnamed =
      npz({{"arr_0", npy("|u1", "(2, 24)", bit_bytes(tiny_code + tiny_code))}, {"arr_1", masks}});
  expect_error(Failure::bad_input, "--array", [&] { eyes_in(unnamed); });
  expect_tiny_eyes(eyes_in(unnamed, {{"mask", "arr_1"}}), 2);
}

TEST(IrisReader, FindsOneEyeOfTwoAtAnyDepth) {
  const std::string eyes =
      R"({"left_iris_code":"pTwP","left_mask_code":"//D+","right_iris_code":"AAAA","right_mask_code":"AAAA"})";
  const std::string code = npy("|u1", "(3,)", "\xa5\x3c\x0f");
  const std::string mask = npy("|u1", "(3,)", "\xff\xf0\xfe");
  for (const std::string& file : Strings{
           eyes, R"({"status_code":200,"data":[)" + eyes + "]}",
           "left_iris_code,left_mask_code,right_iris_code,right_mask_code\npTwP,//D+,AAAA,AAAA\n",
           npz({{"left_iris_code", code},
                {"left_mask_code", mask},
                {"right_iris_code", mask},
                {"right_mask_code", code}})}) {
    SCOPED_TRACE(file);
    expect_error(Failure::bad_input, "--array left_iris_code", [&] { eyes_in(file); });
    expect_tiny_eyes(eyes_in(file, {{"array", "left_iris_code"}}), 1);
    expect_tiny_eyes(eyes_in(file, {{"array", "left_iris_code"}, {"mask", "left_mask_code"}}), 1);
  }
  expect_tiny_eyes(eyes_in(R"({"a":"pTwP","b":"//D+"})", {{"array", "a"}, {"mask", "b"}}), 1);
}

TEST(IrisReader, SaysWhoseACodeIsAndWhatMadeIt) {
  const std::string eye = R"({"iris_codes":"pTwP","mask_codes":"//D+","iris_code_version":"v2.1"})";
  const auto eyes = eyes_in(fmt::format(R"({{"ann":{0},"bob":{{"iris_template":{0}}}}})", eye));
  expect_tiny_eyes(eyes, 2);
  EXPECT_EQ(eyes.at(1).labels.id, "bob");
  EXPECT_EQ(eyes.at(1).encoder, "v2.1");
  EXPECT_EQ(eyes_in("code,mask\npTwP,//D+\n").at(0).encoder, "");
  expect_error(Failure::bad_input, "is null", [&] {
    eyes_in(fmt::format(R"([{{"iris_template":{}}},{{"iris_template":null}}])", eye));
  });
}

TEST(IrisReader, TakesMasksFromASecondFile) {
  const TempFolder folder;
  write_file(folder / "mask", "ff f0 fe\n");
  const Options options{{"mask", folder / "mask"}};
  for (const std::string& file : Strings{
           tiny_code,
           "1 0 1 0 0 1 0 1 0 0 1 1\r\n1.0,1.0e+00,0.0,False,0,0,0,0,True,1,1,1\r\n",
           "0xA53C0F\n",
           "pTwP\n",
           npy("|i1", "(2, 12)", bit_bytes(tiny_code)),
           // A plane for each wavelet, as open-iris holds a template in memory.
           npy("|b1", "(2, 2, 3, 2)",
               bit_bytes("100100110011"
                         "100111000011")),
       }) {
    SCOPED_TRACE(file);
    expect_tiny_eyes(eyes_in(file, options), 1);
  }
  const auto refused = [&](const std::string& file, std::string_view message) {
    expect_error(Failure::bad_input, message, [&] { eyes_in(file, options); });
  };
  refused(tiny_code + "\n" + tiny_code, "2 codes for 1 mask");
  refused(tiny_code.substr(1) + "\n" + tiny_code + "1", "line 2: has 25 bits");
  refused("1 0 2", "line 1: is not made of 0 and 1");
  refused(npy("|u1", "(12, 2)", bit_bytes(tiny_code)), "shape (12, 2)");
  refused(npy("|u1", "(24,)", tiny_code), "neither 0 nor 1");
  expect_error(Failure::bad_input, "--mask", [] { eyes_in(tiny_code); });
}

TEST(IrisReader, RefusesWhatIsNoTemplate) {
  const auto refused = [](std::string_view file, std::string_view message) {
    expect_error(Failure::bad_input, message, [&] { eyes_in(file); });
  };
  refused(R"({"iris_codes":"pTwPpTwP","mask_codes":"//D+"})",
          "has 48 bits, but the layout is 2x3x4");
  refused(R"({"iris_codes":"p*wP","mask_codes":"//D+"})",
          "line 1, column 16: 'iris_codes': is not");
  refused(R"({"iris_codes":"pTwP"})", "no 'mask_codes'");
  refused(R"({"error":{"message":"blur"},"iris_template":null})", "'iris_template' is null");
  refused("code,mask,id\na53c0f,fff0fe,Lee, Ann\n", "line 2: has 4 columns, but the table has 3");
  refused("[]", "no iris codes");
}

}  // namespace
}  // namespace fetool::test
