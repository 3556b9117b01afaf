// Vectors: tables, JSON, arrays and gzip, with the options that go with them.

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "input/numpy_files.hpp"
#include "targets/harness.hpp"
#include "targets/plain_numbers.hpp"
#include "targets/text_windows.hpp"

namespace fetool::fuzz {
namespace {

std::optional<input::IntegerRange> range_of(const Options& options) {
  const auto step = options.text("precision");
  const auto precision = step ? input::Precision::parse(*step) : input::Precision();
  const auto bound = options.text("bound");
  if (!precision || !bound || !precision->units_of_bound(*bound)) {
    return std::nullopt;
  }
  return input::IntegerRange{*precision, *bound};
}

void require_near_units(std::span<const double> reals, std::span<const std::int64_t> units,
                        const input::IntegerRange& range) {
  const std::int64_t most = *range.precision.units_of_bound(range.bound);
  for (std::size_t index = 0; index < units.size(); ++index) {
    require(units[index] >= -most && units[index] <= most, "units are within the bound");
    // A float of 16 bits counts as its shortest decimal, which may be this far from it.
    const double slack = std::abs(reals[index]) * 0x1p-10 + 0x1p-24;
    const double step = range.precision.approximate_step();
    require(std::abs(static_cast<double>(units[index]) * step - reals[index]) <= step / 2 + slack,
            "units are near the real value");
  }
}

bool run_vectors(const Case& input) {
  const std::string file = input.file_or_archive();
  const auto length = input.number("length", 1, 64);
  const auto range = range_of(input.options);
  Vectors vectors;
  const Reader read = [&](Source& source, std::string& results) {
    vectors.clear();
    for (input::VectorReader reader(source, input.options, length); reader.next();) {
      const auto reals = reader.reals();
      vectors.emplace_back(reals.begin(), reals.end());
      results += text_of(bytes_of(reals));
      require(!reals.empty() && reals.size() == length.value_or(vectors.front().size()),
              "vectors have one length");
      require(std::ranges::all_of(reals, [](double value) { return std::isfinite(value); }),
              "values are finite");
      if (range) {
        require_near_units(reals, reader.integers(*range), *range);
      }
      if (const auto id = reader.labels().id) {
        require_valid_id(*id);
        results += *id;
      }
    }
    require(!vectors.empty(), "a file with no vector is refused");
  };
  const Outcome outcome = outcome_from_any_source(file, input.options, read);
  if (input.options.names().empty()) {
    const auto plain = file.starts_with('[') ? plain_json_vectors(file) : plain_csv_vectors(file);
    require(!plain || (!outcome.error && vectors == plain), "a plain file is read as it stands");
  }
  if (range) {
    require_exact_number(file, input.options.text("precision"), *range);
  }
  require_same_when_resaved(file, input.options, read, outcome);
  require_same_through_a_small_window(file, input.options);
  return !outcome.error;
}

std::vector<std::string> vector_seeds() {
  using test::npy;
  using test::raw;
  const std::string floats = raw<float>({0.5F, -1, 2.25F, 3, 0.285F, 5});
  const std::string matrix = npy("<f4", "(2, 3)", floats);
  const std::string names = npy("<U2", "(2,)", raw<char32_t>({'a', 0xe9, 'b', 0}));
  const std::string nine = "0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9\n";
  return {
      "1,-2,3\n4.5,5e-1,+6\n",
      "1\n2\n3\n",
      "--bound=100\n42.0",
      "--bound=1 --precision=0.01\n0.285",
      "--bound=9e18 --precision=2.5\n-123456789012345678.75",
      "--bound=10 --precision=0.25 --length=2\n0.125 -9.9\n1e-3\t7\n",
      "Export of 3 May\n\n# remark\nname,e0,e1,e2\n\"a \"\"b\"\"\",1,2,3\nc,4,5,6\nd,1,1,1\n",
      ",0,1,2\n0,0.5,1.5,2.5\n1,3.5,4.5,5.5\n",
      "0,1,2\n0.5,1.5,2.5\n",
      "\"V1\" \"V2\"\n\"1\" 0.5 2\n\"2\" 3 4\n",
      "sep=;\nid;a;b\nx;1,5;1.234,5\ny;\u22122,25;1'000\n",
      "id|a|b\n---|---|---\nx|1|2\n",
      "--decimal=point --delimiter=tab --skip-lines=1 --header=no\n7\n1,234\t2\n",
      "--columns=e0-e2 --id-column=who\nwho,e0,e2,e1\n7,1,2,3\n",
      "--columns=2-3 --header=yes --ids=\n9,8,7\n1,2,3\n",
      "--length=9\n7," + nine + "8," + nine,
      "--length=9 --columns=2-10\nage,e0,e1,e2,e3,e4,e5,e6,e7,e8\n7," + nine,
      "--encoding=windows-1252\nname,a,b\nZo\xeb,1,2\n",
      "id,box,embedding\nann,\"[1, 2]\",\"[np.float32(0.5), np.float32(2)]\"\n",
      "ann,\"[0.5 1\n 2]\"\nbob,\"array([1, 2, 3], dtype=float32)\"\n",
      "ann\t{1,2,3}\nbob\t[4,5,6]\n",
      std::string("\xff\xfe") + raw<char16_t>({'1', ',', '2', '\r', '\n'}),
      "[[1, 2.5], [-3e2, 4]]",
      "[[[1 2]\n [3 4]]]",
      "// made by hand\n{\"id\": \"a\\u00e9\", \"v\": [1, 2,]}\n{\"id\": 7, \"v\": \"[3, 4]\"}\n",
      R"([["ann", {"0": 1, "1": 2}], [[3, 4], "bob"]])",
      R"({"a": 1, "name": "x", "b": true} {"b": 3, "a": 4, "name": "y"})",
      R"({"columns": ["a", "b"], "index": [0], "data": [[1, 2]]})",
      std::string("--array=l.v --columns=2,1\n") + R"([{"l": {"v": [1, 2]}, "r": {"v": [3, 4]}}])",
      "--comments=no --skip-empty-rows=\nid,a,b\n,,\n# 2,True,4\n",
      " id | v\n----+---\n a | [1,2]\n(1 row)\n",
      test::compressed("a,1,2\n"),
      test::safetensors(R"({"x":{"dtype":"BF16","shape":[2,6],"data_offsets":[0,24]}})", floats),
      "--zip=stored --array=*\n\n--part ann\n" + matrix + "\n--part bob\n" + matrix,
      R"({"ann": [1, 2], "bob": [3, 4]})",
      R"({"embeddings": [[1, 2], [3, 4]], "ids": ["ann", "bob"]})",
      R"({"id": {"0": "ann", "1": "bob"}, "embedding": {"0": [1, 2], "1": [3, 4]}})",
      R"({"results": [{"embedding": [1, 2], "facial_area": {"x": 1, "eye": [3, 4]}}]})",
      "--array=b --id-column=k\n{\"k\": 1, \"a\": [1], \"b\": {\"vector\": [2, 3]}}",
      matrix,
      "--bound=9 --precision=0.01\n" + npy("<f4", "(3, 1, 2)", floats, true, 2),
      "--bound=9 --precision=0.001\n" + npy("<f2", "(2,)", raw<std::uint16_t>({0x3555, 1})),
      "--bound=9e18\n" + npy("<i8", "(2L, 1L)", raw<std::int64_t>({-5, 1LL << 60})),
      "--length=4 --flatten= --bound=999\n" +
          npy(">u2", "(1, 2, 2)", raw<std::uint16_t>({1, 2, 3, 0})),
      npy("<f8", "(1,)", raw<double>({1e300}), false, 3),
      npy("|b1", "(2,)", "\1\2"),
      test::npz({{"x", matrix}}),
      test::npz({{"embeddings", matrix}, {"names", names}}, true),
      "--zip=stored --length=3\n\n--part a\n" + matrix + "\n--part b\n" + names,
      "--zip=deflated --array=a --id-column=b\n\n--part a\n" + matrix + "\n--part b\n" + names,
      raw<int>({6}) + floats + raw<int>({6}) + floats};
}

}  // namespace

Target vectors_target() {
  return {"vectors", run_vectors, vector_seeds};
}

}  // namespace fetool::fuzz
