#include <filesystem>

#include "input/files.hpp"

namespace fetool::test {
namespace {

const Table small_table{{1, 2, 3}, {4, 5, 6}};
const std::string small_floats = raw<float>({1, 2, 3, 4, 5, 6});
const std::string small_array = npy("<f4", "(2, 3)", small_floats);

TEST(Npy, ReadsEveryTypeOrderAndVersion) {
  for (const std::string& file : {
           small_array,
           npy("<f4", "(2, 1, 3)", small_floats, false, 2),
           npy("<f4", "(1, 2L, 3L)", small_floats, false, 3),
           npy("<f8", "(2, 3)", raw<double>({1, 4, 2, 5, 3, 6}), true),
           npy("<f2", "(2, 3)",
               raw<std::uint16_t>({0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600})),
           npy("|u1", "(2, 3)", "\1\2\3\4\5\6"),
           npy(">i2", "(2, 3)", raw<std::uint16_t>({256, 512, 768, 1024, 1280, 1536})),
           npy("<u8", "(2, 3)", raw<std::uint64_t>({1, 2, 3, 4, 5, 6})),
           npz({{"arr_0", small_array}}),
           npz({{"labels", npy("|i1", "(2,)", "\7\10")}, {"faces", small_array}}, true),
           raw<int>({3}) + small_floats.substr(0, 12) + raw<int>({3}) + small_floats.substr(12),
       }) {
    EXPECT_EQ(reals_in(file), small_table) << file.substr(10, 50);
  }
  EXPECT_EQ(reals_in(npy("|i1", "(2,)", "\xff\x80")), (Table{{-1, -128}}));
  EXPECT_EQ(reals_in(npy("|b1", "(2, 1)", std::string("\1\0", 2))), (Table{{1, 0}}));
}

TEST(Npy, AxesAreJoinedOnlyOnRequest) {
  const std::string cube = npy("|u1", "(2, 2, 2)", "\1\5\3\7\2\6\4\10", true);
  expect_settled(cube, 4, "--flatten", {{1, 2, 3, 4}, {5, 6, 7, 8}});
  expect_settled(cube, {}, "--flatten", {{1, 2, 3, 4}, {5, 6, 7, 8}});
  EXPECT_EQ(reals_in(cube, 2), (Table{{1, 2}, {3, 4}, {5, 6}, {7, 8}}));
  expect_settled(npy("|u1", "(1, 2, 2)", "\1\2\3\4"), 4, "--flatten", {{1, 2, 3, 4}});
  expect_settled(small_array, 6, "--flatten", {{1, 2, 3, 4, 5, 6}});
  EXPECT_EQ(reals_in(npy("|u1", "(2,)", "\1\2"), 1), (Table{{1}, {2}}));
  expect_refused(small_array, "has 3 values, not 1", 1);
}

TEST(Safetensors, AreReadLikeAnyArrays) {
  const std::string header =
      R"({"__metadata__":{"by":"x"},"faces":{"dtype":"F32","shape":[2,3],"data_offsets":[2,26]},)"
      R"("ids":{"dtype":"I8","shape":[2],"data_offsets":[0,2]}}  )";
  const std::string file = safetensors(header, "\7\10" + small_floats);
  expect_rows(file, small_table);
  EXPECT_EQ(row_ids_in(file), (Strings{"7", "8"}));
  const auto pair_of = [](std::string_view type) {
    return safetensors(
        fmt::format(R"({{"x":{{"dtype":"{}","shape":[2],"data_offsets":[0,4]}}}})", type),
        raw<std::uint16_t>({0x3fc0, 0xc000}));
  };
  expect_rows(pair_of("BF16"), {{1.5, -2}});
  expect_rows(pair_of("F16"), {{1.9375, -2}});
  expect_refused(pair_of("F8_E4M3"), "'F8_E4M3'");
  expect_refused(pair_of("F32"), "cut short");
  expect_refused(file + file, "damaged");
  for (std::size_t size = 0; size < file.size(); ++size) {
    expect_refused(file.substr(0, size), "x: ");
  }
}

TEST(Gzip, WrapsEveryFormat) {
  for (const std::string& file : Strings{"1,2,3\n4,5,6\n", "[[1,2,3],[4,5,6]]", small_array,
                                         npz({{"a", small_array}}, true)}) {
    const std::string packed = compressed(file);
    expect_rows(packed, small_table);
    expect_rows(compressed(file.substr(0, 7)) + compressed(file.substr(7)), small_table);
    expect_refused(packed.substr(0, packed.size() - 1), "cut short");
    expect_refused(packed + "1,2,3\n", "damaged");
  }
}

TEST(Npy, RefusesWhatItCannotRead) {
  expect_refused(npy("|O", "(2,)", "pickle"), "numpy.stack");
  expect_refused(npy("<c8", "(1,)", "12345678"), "'<c8'");
  expect_refused(npy("|u1", "(2, 2, 2)", "12345678"), "shape (2, 2, 2)");
  expect_refused(npy("<f4", "(0, 3)", ""), "holds no vectors");
  expect_refused(npy("<f4", "(4294967296, 4294967296)", ""), "limit of 1 TiB");
  expect_refused(npy("<f4", "(100000000, 512)", small_floats, true), "cut short");
  expect_refused(npy("<f4", "(2,)", raw<float>({1, NAN})), "row 1, column 2: 'nan'");
  expect_refused(small_array + small_array, "more data after");
  expect_refused(small_array, "transpose", 2);
  expect_refused(raw<int>({2, 1, 2}), ".ivecs");
}

TEST(Npz, ChoosesArraysByNameOrLength) {
  const std::string names = npy("<U2", "(2,)", raw<char32_t>({U'\u00e9', 0, U'b', U'\U0001f600'}));
  const std::string file =
      npz({{"a", small_array}, {"b", npy("<f4", "(3, 2)", small_floats)}, {"who", names}});
  expect_refused(file, "--array");
  EXPECT_EQ(reals_in(file, 3), small_table);
  EXPECT_EQ(reals_in(file, {}, {{"array", "a"}}), small_table);
  EXPECT_EQ(row_ids_in(file, 3), (Strings{"\u00e9", "b\U0001f600"}));
  expect_refused(npz({{"a", npy("<f8", "(4000000,)", "")}}, true), "cut short");
}

TEST(Npz, MayHaveAnArrayForEachPerson) {
  const std::string first = npy("<f4", "(3,)", small_floats.substr(0, 12));
  const std::string second = npy("<f4", "(1, 3)", small_floats.substr(12));
  expect_rows(npz({{"ann", first}, {"data", second}}), small_table);
  EXPECT_EQ(row_ids_in(npz({{"ann", first}, {"name", second}}), 3), (Strings{"ann", "name"}));
  expect_refused(npz({{"ann", first}, {"bob", npy("|u1", "(2,)", "\1\2")}}),
                 "'bob': row 1: has 2 values", 3);
  expect_settled(npz({{"arr_0", first}, {"arr_1", second}}), 3, "--array '*'", small_table);
  EXPECT_EQ(row_ids_in(npz({{"ann", small_array}, {"bob", first}}), 3, {{"array", "*"}}),
            (Strings{"ann", "ann", "bob"}));
}

TEST(Npz, LabelsGoWithTheirSplit) {
  const std::string file = npz({{"train_x", small_array},
                                {"train_labels", npy("|S1", "(2,)", "ab")},
                                {"test_x", small_array},
                                {"test_labels", npy("|S1", "(2,)", "cd")}});
  expect_settled(file, 3, "--array test_x", small_table);
  EXPECT_EQ(row_ids_in(file, 3, {{"array", "test_x"}}), (Strings{"c", "d"}));
}

TEST(Npz, UnreadableIdsMatterOnlyIfTheyAreWanted) {
  for (const std::string& ids : {npy("|O", "(2,)", "pickle"), npy("|S1", "(3,)", "abc")}) {
    const std::string file = npz({{"x", small_array}, {"names", ids}});
    expect_rows(file, small_table);
    expect_error(Failure::bad_input, "array 'names': h", [&] { row_ids_in(file); });
  }
}

TEST(Npz, TheLastArrayOfANameCountsAsInNumpy) {
  const std::string file = npz({{"a", npy("|u1", "(1, 3)", "\7\7\7")}, {"a", small_array}});
  EXPECT_EQ(reals_in(file, {}, {{"array", "a"}}), small_table);
  EXPECT_EQ(reals_in(file), small_table);
}

TEST(Npz, TwoInARowAreRefused) {
  expect_refused(npz({{"a", small_array}}) + npz({{"a", small_array}}), "archives in a row");
}

TEST(Npz, ANanIsNobodysId) {
  const std::string ids = npy("<f8", "(2,)", raw<double>({1, std::nan("")}));
  const std::string file = npz({{"embeddings", small_array}, {"ids", ids}});
  expect_error(Failure::bad_input, "the id is empty", [&] { row_ids_in(file); });
}

// Whatever is cut off or changed, the reader gives an error or rows; it never crashes.
TEST(BinaryFiles, DamageIsAnErrorOrHarmless) {
  for (const bool deflated : {false, true}) {
    const std::string file = npz({{"a", small_array}}, deflated);
    for (std::size_t index = 0; index < file.size(); ++index) {
      expect_refused(file.substr(0, index == 0 || index > 3 ? std::min(index, file.size() - 3) : 4),
                     "x: ");
      std::string damaged = file;
      damaged[index] ^= 0x55;
      try {
        EXPECT_EQ(reals_in(damaged), small_table) << index;
      } catch (const Error& error) {
        EXPECT_EQ(error.failure(), Failure::bad_input);
      }
    }
  }
  for (std::size_t size = 0; size < small_array.size(); ++size) {
    expect_refused(small_array.substr(0, size), "x: ");
  }
}

TEST(RealFiles, EachGivesTheCleanArray) {
  const auto folder = real_data("formats");
  if (!folder) {
    GTEST_SKIP() << "the real test data is absent";
  }
  const Table all = reals_in(read_file(*real_data("face-embeddings/dlib128.npy")));
  ASSERT_EQ(all.size(), 400);
  const Table clean{all[0], all[1], all[10], all[11]};
  for (const auto& entry : std::filesystem::directory_iterator(*folder)) {
    const std::string name = entry.path().filename();
    if (name.find("labels") != std::string::npos) {
      continue;
    }
    const bool single = name.find("single") != std::string::npos || name.starts_with("deepface");
    for (const Length length : {Length{}, Length{128}}) {
      const Table table = reals_in(read_file(entry.path()), length, {{"allow-no-face", ""}});
      ASSERT_EQ(table.size(), single ? 1 : 4) << name;
      for (std::size_t row = 0; row < table.size(); ++row) {
        const double tolerance = name == "npy_f2.npy" ? 2e-4 : 2e-8;
        EXPECT_THAT(table[row], testing::Pointwise(testing::DoubleNear(tolerance), clean[row]))
            << name;
      }
    }
  }
}

}  // namespace
}  // namespace fetool::test
