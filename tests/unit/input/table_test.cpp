#include "input/files.hpp"

namespace fetool::test {
namespace {

const Table two_rows{{1.5, -2, 3}, {4, 0.25, -6}};

TEST(Table, EverySpellingGivesTheSameRows) {
  for (const std::string_view file : {
           "1.5,-2,3\n4,0.25,-6\n",
           "1.5,-2,3\r\n4,0.25,-6",
           "1.5,-2,3\r4,0.25,-6\r",
           "\ufeff1.5,-2,3\n\n  \n4,0.25,-6\n\n",
           "1,5;-2;3\n4;0,25;-6\n",
           "1.5;-2;3\n4;0.25;-6\n",
           "1,5\t-2\t3\n4\t0,25\t-6\n",
           "  1.5   -2  3\n  4   .25 \t-6 \n",
           "1.5, -2, 3,\n4, 0.25, -6,\n",
           "15e-1,-2.0,+3\n4.,2.5E-01,\u22126\n",
           "\"1,5\",\"-2\",\"3\"\n\"4\",\"0,25\",\"-6\"\n",
           "sep=;\n1.5;-2;3\n4;0.25;-6\n",
           "a,b,c\n1.5,-2,3\n4,0.25,-6\n",
           "# a b c\n1.5 -2 3\n4 0.25 -6\n",
           "Report 2026,,\n,,\na,b,c\n1.5,-2,3\n4,0.25,-6\n",
           "Report 2026\n1.5 -2 3\n4 0.25 -6\n",
           "```csv\n1.5,-2,3\n4,0.25,-6\n```\n",
           "| a | b | c |\n|---|---|---|\n| 1.5 | -2 | 3 |\n| 4 | 0.25 | -6 |\n",
           ",0,1,2\n0,1.5,-2,3\n1,4,0.25,-6\n",
           ",Unnamed: 0,0,1,2,label\n0,0,1.5,-2,3,7\n1,1,4,0.25,-6,9\n",
           "0,1,2\n1.5,-2.0,3.0\n4.0,0.25,-6.0\n",
           "\"V1\",\"V2\",\"V3\"\n\"1\",1.5,-2,3\n\"2\",4,0.25,-6\n",
           "ann,1.5,-2,3\nbob,4,0.25,-6\n",
           "id,a,b,c,remark\n17,1.5,-2,3,\n18,4,0.25,-6,\"x, y\"\n",
           "name,embedding\nann,\"[1.5, -2, 3]\"\nbob,\"[4, 0.25, -6]\"\n",
           "ann,\"[ 1.5 -2.\n  3. ]\"\nbob,\"[4. 0.25\n -6.]\"\n",
           "\"[np.float32(1.5), np.int64(-2), 3]\"\n\"[4, np.float64(0.25), -6]\"\n",
           "7\t[1.5,-2,3]\n8\t[4,0.25,-6]\n",
           "[1.5,-2,3],ann\n[4,0.25,-6],bob\n",
           "ann,\"{1.5,-2,3}\"\nbob,\"array([4, 0.25, -6], dtype=float32)\"\n",
           "ann,1.5 -2 3\nbob,4 0.25 -6\n",
           "Person 1,1.5,-2,3\nPerson 2,4,0.25,-6\n",
           "[[ 1.5 -2.  3.]\n [ 4.  0.25 -6.]]",
           "[np.float32(1.5), -2, 3]\n[4, .25, -6]\n",
           "ann  [ 1.5 -2 3 ]\nbob  [ 4 0.25 -6 ]\n",
           "ann,\"[array([1.5, -2, 3]), array([4, 0.25, -6])]\"\n",
           "ann,\"tensor([[1.5, -2, 3]], device='cuda:0')\"\nbob,\"(4, 0.25, -6)\"\n",
           " id | v\n----+---\n 7 | [1.5,-2,3]\n 8 | [4,0.25,-6]\n(2 rows)\n\n",
           "x,y,w,embedding\n1,2,3,\"[1.5,-2,3]\"\n1,2,3,\"[4,0.25,-6]\"\n",
           "V1 V2 V3\nann 1.5 -2 3\nbob 4 0.25 -6\n",
           "# by hand\nann,1.5,-2,3\n# later\nbob,4,0.25,-6\n",
       }) {
    expect_rows(file, two_rows);
  }
}

TEST(Table, ReadsUtf16AndNamedEncodings) {
  const std::string little =
      raw<char16_t>({u'\ufeff', u'\u00e9', '\t', '1', '\t', '2', '\r', '\n'});
  std::string big = little;
  for (std::size_t at = 0; at < big.size(); at += 2) {
    std::swap(big[at], big[at + 1]);
  }
  for (const std::string& file : {little, big}) {
    expect_rows(file, {{1, 2}});
    EXPECT_EQ(row_ids_in(file), Strings{"\u00e9"});
  }
  expect_settled(little.substr(2), 2, "--encoding UTF-16LE", {{1, 2}});
  expect_hint_works("--encoding windows-1252", Strings{"Jos\u00e9"},
                    [](const Options& options) { return row_ids_in("Jos\xe9,1,2", {}, options); });
}

TEST(Table, OneVectorMayBeAColumn) {
  for (const std::string_view file : {"1\n2\n3\n", "weight\n1\n2\n3", ",0\n0,1\n1,2\n2,3\n",
                                      ",0\na,1\nb,2\nc,3\n", "feature,weight\na,1\nb,2\nc,3\n"}) {
    expect_rows(file, {{1, 2, 3}});
  }
  EXPECT_EQ(reals_in("0\n1.0\n2.5\n", 2), (Table{{1, 2.5}}));
  EXPECT_EQ(reals_in("0\n1\n2\n", 3), (Table{{0, 1, 2}}));
  EXPECT_EQ(reals_in("1\n2\n3\n", 1), (Table{{1}, {2}, {3}}));
  expect_refused("0\n1\n2\n3\n", "--header", 3);
  EXPECT_EQ(reals_in("0\n1\n2\n3\n", 3, {{"header", "yes"}}), (Table{{1, 2, 3}}));
  expect_refused("1\n2\n3\n", "x: lines 1 to 3: has 3 values, not 4", 4);
  expect_refused("1\n\nx\n3\n", "x: line 3, column 1: 'x' is not a number", 3);
}

TEST(Table, PeopleAreNeverJoinedIntoOneVector) {
  for (const std::string_view file :
       {"id,a\np1,1\np2,3\n", "a,label\n1,0\n3,1\n", "a,b\n1,yes\n3,no\n", "ann,1\nbob,3\n"}) {
    expect_settled(file, 2, "--flatten", {{1, 3}});
  }
  expect_rows("a,target\n1,0\n3,1\n", {{1, 0}, {3, 1}});
  expect_rows("a,b\n1,True\n3,FALSE\n", {{1, 1}, {3, 0}});
  expect_rows("true,false\nfalse,true\n", {{1, 0}, {0, 1}});
}

TEST(Table, GivesTheNamesOfItsValues) {
  for (const std::string_view file :
       {"id,age,income\np,1,2\n", "# age,income\n1,2\n", ",0\nage,1\nincome,2\n",
        "feature,weight\nage,1\nincome,2\n", R"({"age":1,"name":"p","income":2})",
        R"({"columns":["age","income"],"index":[0],"data":[[1,2]]})"}) {
    EXPECT_EQ(column_names_in(file, 2), (Strings{"age", "income"})) << file;
  }
  for (const std::string_view file :
       {"1,2\n", ",0,1\n0,1,2\n", "v\n\"[1,2]\"\n", "w\n1\n2\n", "[1,2]"}) {
    EXPECT_EQ(column_names_in(file, 2), Strings{}) << file;
  }
  EXPECT_EQ(column_names_in("a,b\n1,2\n", 2, {{"columns", "b,a"}}), (Strings{"b", "a"}));
}

TEST(Table, ColumnsTakesAnyList) {
  const auto picked = [](const char* list,
                         std::string_view file = "a,e1,b-c,e0,Net Pay\n1,2,3,4,5\n") {
    return reals_in(file, {}, {{"columns", list}}).at(0);
  };
  EXPECT_EQ(picked("net_pay,a"), (std::vector<double>{5, 1}));
  EXPECT_EQ(picked("4-2, 5"), (std::vector<double>{4, 3, 2, 5}));
  EXPECT_EQ(picked("b-c,e0-e1"), (std::vector<double>{3, 4, 2}));
  EXPECT_EQ(picked("b-c-Net Pay"), (std::vector<double>{3, 4, 5}));
  EXPECT_EQ(picked("3,1", "[[1,2,3]]"), (std::vector<double>{3, 1}));
  EXPECT_EQ(picked("3,1", npy("|u1", "(1, 3)", "\1\2\3")), (std::vector<double>{3, 1}));
  EXPECT_EQ(picked("c,a", R"({"a":1,"b":2,"c":3})"), (std::vector<double>{3, 1}));
  expect_error(Failure::bad_input, "no column 6", [&] { picked("1-6"); });
  expect_error(Failure::bad_input, "did you mean 'e1'", [&] { picked("a,e11"); });
}

TEST(Table, FindsIds) {
  EXPECT_EQ(row_ids_in("ann,1,2\n\"O\"\"Neil, Bo\",3,4\n"), (Strings{"ann", "O\"Neil, Bo"}));
  EXPECT_EQ(row_ids_in("file,a,b,Person ID\nx.png,1,2,007\n"), Strings{"007"});
  EXPECT_EQ(row_ids_in(",0,1\n0,1,2\n"), Strings{"(none)"});
  EXPECT_EQ(row_ids_in("007,1,2\nann,3,4\n", 2), (Strings{"007", "ann"}));
  EXPECT_EQ(row_ids_in("5,1,2\n", 2, {{"id-column", "1"}}), Strings{"5"});
  EXPECT_EQ(row_ids_in("5,.1,.2,.3,.4,.5,.6,.7,.8\n6,1,2,3,4,5,6,7,8\n", 8), (Strings{"5", "6"}));
  EXPECT_EQ(reals_in("ann,lee,1,2\n"), (Table{{1, 2}}));
  expect_error(Failure::bad_input, "--id-column", [] { row_ids_in("ann,lee,1,2\n"); });
  expect_error(Failure::bad_input, "line 2: the id is empty", [] { row_ids_in("a,1,2\n,3,4\n"); });
}

TEST(Table, NamesTheOptionThatSettlesADoubt) {
  expect_settled("0,1,2\n3,4,5\n", 3, "--header no", {{0, 1, 2}, {3, 4, 5}});
  expect_settled("0,1,2\n3,4,5\n", 3, "--header yes", {{3, 4, 5}});
  expect_settled("user,7,5\nroot,3,4\n", 2, "--header no", {{7, 5}, {3, 4}});
  expect_settled("e1,e2,e0\n5,6,4\n", 3, "--columns 1-3", {{5, 6, 4}});
  expect_settled("e1,e2,e0\n5,6,4\n", 3, "--columns e0-e2", {{4, 5, 6}});
  expect_settled(",1,2,0\n0,5,6,4\n", 3, "--columns 0-2", {{4, 5, 6}});
  expect_refused("1,2,0\n.5,.6,.4\n", "--header");
  expect_settled("x1,x2,intercept\n1,2,7\n", 2, "--columns 1-2", {{1, 2}});
  expect_settled("age,e0,e1\n40,1,2\n", 2, "--columns 2-3", {{1, 2}});
  expect_settled("5,.5,.5,.5,.5,.5,.5,.5,.5\n", {}, "--columns 2-9", {std::vector(8, 0.5)});
  expect_settled("a,b\n\"[1,2]\",\"[3,4]\"\n", 2, "--columns b", {{3, 4}});
  expect_settled("id,a,b\np1,1,2\n# 2,3,4\n", 2, "--comments no", {{1, 2}, {3, 4}});
  expect_settled("# 2,3,4\np1,1,2\n", 2, "--comments yes", {{1, 2}});
  expect_settled("Report,,\nann,1,2\n", 2, "--skip-lines 1", {{1, 2}});
  for (const std::string_view file :
       {"a,b\n,\n1,2\n", "1,2\n,\n", ",\n1,2\n", "1\t2\n\t\n", "1\n\"\"\n2\n"}) {
    expect_settled(file, 2, "--skip-empty-rows", {{1, 2}});
  }

  expect_refused("1,234\t7\n", "--decimal");
  expect_refused("1.234;7\n", "--decimal");
  EXPECT_EQ(reals_in("1,234\t7\n", 2, {{"decimal", "point"}}), (Table{{1234, 7}}));
  EXPECT_EQ(reals_in("1,234\t7\n", 2, {{"decimal", "comma"}}), (Table{{1.234, 7}}));
  EXPECT_EQ(reals_in("1.234,5;1\u00a0234,5\n"), (Table{{1234.5, 1234.5}}));
  EXPECT_EQ(reals_in("1,5\n2,5\n", 2, {{"decimal", "comma"}}), (Table{{1.5, 2.5}}));

  expect_refused("1,2,3,4\n", "--id-column", 3);
  EXPECT_EQ(reals_in("a,b,c\n1,2,3\n", {}, {{"columns", "b-c"}}), (Table{{2, 3}}));
  EXPECT_EQ(reals_in("1 2\n1 2 3\n", {}, {{"skip-lines", "1"}}), (Table{{1, 2, 3}}));
}

TEST(Table, NeverDropsADamagedRowOrColumn) {
  expect_refused("1,x,3\n4,5,6\n", "x: line 1, column 2: 'x' is not a number");
  expect_refused("x,2,3\n4,5,6\n", "line 1, column 1: 'x' is not a number");
  expect_refused(",2,3\n4,5,6\n", "line 1, column 1: a value is missing");
  expect_refused("1,2,3\n4,5\n", "line 2: has 2 columns");
  expect_refused("1,2,3\n4,5,6,7\n", "line 2: has 4 columns");
  expect_refused("1,2,nan\n", "column 3: 'nan' is not a finite number");
  expect_refused("1,2\n#N/A,3\n", "line 2, column 1");
  expect_refused("1,1e999\n", "too large");
  expect_refused("a,\"[0.1 0.2 ... 0.9]\"\n", "line 1, column 2, value 3: the vector was cut short",
                 128);
  expect_refused("name,a,b\nann,,\nbob,1,2\n", "line 2");
  expect_refused("a,b,c\n", "has no numbers");
  expect_refused("Ann Lee 1 2\nBo 3 4\n", "line 1");
  expect_refused("a,1,2\nb,3,4\nTotal,4,6\n", "line 3: is a row of totals");
  expect_refused(",a,b\np,1,2\nq,3,4\nAll,2,3\n", "line 4: is a row of totals");
  expect_refused("id,a,b\np1,,\np2,3,4\n", "line 2, column 2: a value is missing", 2);
  expect_refused("p1,,\np2,3,4\n", "line 1: could be a title, or a row");
  expect_refused("p1,?,-\np2,3,4\n", "line 1, column 2");
  expect_refused("id,a,b,label\n1,2,3,0\n2,3,0\n", "line 3: has 3 columns");
  expect_refused("v\n\"[[1,2], 3, [4,5]]\"\n\"[1,2]\"\n", "line 2");
  expect_refused("v\n\"[1,2]\"\n\"[[1,2], [3,\"\n", "line 3");
  expect_refused("x,y,embedding\n1,2,\n1,2,\n", "could each hold the vector", 2);
  std::string late = "a,b,c\n";
  for (int row = 0; row < 300; ++row) {
    late += "1,2,\n";
  }
  expect_refused(late + "1,2,3\n", "line 302: has a number in column 3", 2);
  EXPECT_EQ(row_ids_in("a,1,0\nb,1,0\ntotal,1,1\n").back(), "total");
  expect_refused("\n\n", "holds no vectors");
  expect_refused("", "is empty");
  EXPECT_EQ(reals_in("\"ann,1,2\n\"bob\",3,4\n"), (Table{{1, 2}, {3, 4}}));
}

TEST(Table, RowsAndLineEndsMayStraddleBlocks) {
  std::string file = "name,embedding\r\n";
  Table expected;
  for (int row = 0; row < 9000; ++row) {
    file += fmt::format("\"p {}\",\"[{} 0.5\r\n {}]\"\r\n", row, row, row % 7);
    expected.push_back({static_cast<double>(row), 0.5, static_cast<double>(row % 7)});
  }
  EXPECT_EQ(reals_in(file), expected);
  expect_refused(file + "p,[1 x 3]", "line 18002, column 2, value 2");
}

TEST(Table, SaysWhatAForeignFileIs) {
  expect_refused(
      "\x89"
      "FETOOL\nabc",
      "x: is a file that fetool wrote, not a file of vectors");
  expect_refused("\x89PNG\r\n", "PNG image");
  expect_refused("P5\n80 80\n255\nabc", "PGM");
  expect_refused("P2\n2 2\n255\n1 2\n3 4\n", "PGM");
  expect_refused("version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 1\n",
                 "git lfs pull");
  expect_refused(std::string("ann \0BFV \4\2\0\0\0abcdefgh", 22), "Kaldi");
  expect_refused("BZh91AY&SYabc", "bzcat");
  expect_refused(
      "\x80\4\x95"
      "abc",
      "pickle");
  expect_refused(npz({{"xl/workbook", ""}}, false, ".xml"), "Excel");
  expect_refused(npz({{"faces/data", ""}}, false, ".pkl"), "PyTorch");
  expect_refused(npz({{"faces", "1,2"}}, false, ".csv"), "unzip -p");
  expect_refused(std::string(100, '\0'), "unknown binary data");
  EXPECT_EQ(row_ids_in("P5 1 2\n"), Strings{"P5"});
}

}  // namespace
}  // namespace fetool::test
