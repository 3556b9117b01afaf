#include "cli/input/vector_files.hpp"

#include "input/files.hpp"

namespace fetool::test {
namespace {

Table rows_of_files(const Strings& texts, const Options& options = {}) {
  input::VectorFiles files(options, std::nullopt);
  Table rows;
  for (const std::string& text : texts) {
    Source source = Source::from_memory(bytes_of(text), fmt::format("x{}", &text - texts.data()));
    files.read(source, [&](input::VectorReader& reader) {
      const auto values = reader.reals();
      rows.emplace_back(values.begin(), values.end());
    });
  }
  return rows;
}

TEST(VectorFiles, MustAgreeInLengthAndInTheOrderOfNames) {
  const Table twice{{1, 2}, {1, 2}};
  for (const char* other : {"age,income\n1,2\n", "1,2\n", "income,tax\n1,2\n", "[1,2]"}) {
    EXPECT_EQ(rows_of_files({"age,income\n1,2\n", other}), twice) << other;
  }
  for (const char* other :
       {"income,age\n2,1\n", "Income,id,AGE\n2,p,1\n", R"({"income":2,"age":1})"}) {
    expect_error(Failure::bad_input, "x0 has them the other way round",
                 [&] { rows_of_files({"age,income\n1,2\n", other}); });
    EXPECT_EQ(rows_of_files({"age,income\n1,2\n", other}, {{"columns", "age,income"}}), twice);
  }
  expect_error(Failure::bad_input, "x2: has the column 'b' before 'a', but x1",
               [] { rows_of_files({"p,q\n1,2\n", "a,b\n1,2\n", "b,a\n1,2\n"}); });
  expect_error(Failure::bad_input, "has 3 values, not 2",
               [] { rows_of_files({"1,2\n", "1,2,3\n"}); });
}

}  // namespace
}  // namespace fetool::test
