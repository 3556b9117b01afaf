#include "cli/input/ids.hpp"

#include "input/files.hpp"

namespace fetool::test {
namespace {

Strings listed_ids(std::string_view file, const Options& options = {}) {
  Source source = Source::from_memory(bytes_of(file), "x");
  const input::IdFile listed(source, options);
  Strings ids;
  while (ids.size() < listed.rows) {
    ids.push_back(listed.id(ids.size(), listed.id_column()));
  }
  return ids;
}

TEST(Ids, EveryFormGivesTheSameIds) {
  for (const std::string& file : Strings{
           "Ann Lee\n007\n",
           "\ufeffAnn Lee \r\n\r\n\"007\"",
           "Name\nAnn Lee\n007\n",
           "Ann Lee,\n007,\n",
           "0,Ann Lee\n1,007\n",
           "id,age\nAnn Lee,\n007,\n",
           "id,age\nAnn Lee,30\n007,\n",
           "id,\nAnn Lee,a remark\n007,\n",
           "1,./faces/Ann Lee /1.png\n2,./faces/ 007/1.png\n",
           ",0\n0,Ann Lee\n1,007\n",
           "Visitors\nrow;subject;file\n0;Ann Lee;a.png\n1;007;b.png\n",
           "1,./faces/Ann Lee/1.png\n2,./faces/007/1.png\n",
           R"(["Ann Lee", "007"])",
           R"({"names":["Ann Lee", "007"],"ages":[30,40]})",
           R"({"people":[{"name":"Ann Lee"},{"name":"007"}]})",
           compressed("Ann Lee\n007\n"),
           R"({"id":"Ann Lee"} {"embedding":[1],"id":"007"})",
           npy("|S7", "(2,)", std::string("Ann Lee007\0\0\0\0", 14)),
           npz({{"x", npy("|u1", "(1,)", "1")},
                {"names", npy("|S7", "(2, 1)", std::string("Ann Lee007\0\0\0\0", 14))}}),
       }) {
    EXPECT_NO_THROW(EXPECT_EQ(listed_ids(file), (Strings{"Ann Lee", "007"}))) << file;
  }
  EXPECT_EQ(listed_ids(npy("<i8", "(2,)", raw<std::int64_t>({5, -1}))), (Strings{"5", "-1"}));
  EXPECT_EQ(listed_ids("0,\"a;b\"\n1,\"c;d\"\n"), (Strings{"a;b", "c;d"}));
  EXPECT_EQ(listed_ids("id,note\n1,a;b\n2,c;d\n"), (Strings{"1", "2"}));
  EXPECT_EQ(listed_ids("name,height,age\nann,5'7\",30\nbo,6'1\",31\n"), (Strings{"ann", "bo"}));
  EXPECT_EQ(listed_ids("0\n0\n1\n"), (Strings{"0", "0", "1"}));
  EXPECT_EQ(listed_ids("ann\nLee, Bo\ncy\n"), (Strings{"ann", "Lee, Bo", "cy"}));
}

TEST(Ids, OptionsSettleDoubts) {
  const std::string names = "Lee, Ann\nKim, Bo\n";
  expect_error(Failure::bad_input, "--id-column 0", [&] { listed_ids(names); });
  EXPECT_EQ(listed_ids(names, {{"id-column", "0"}}), (Strings{"Lee, Ann", "Kim, Bo"}));
  EXPECT_EQ(listed_ids(names, {{"id-column", "2"}}), (Strings{"Ann", "Bo"}));
  EXPECT_EQ(listed_ids("a.png 4\nb.png 5\n", {{"id-column", "2"}}), (Strings{"4", "5"}));
  EXPECT_EQ(listed_ids("id,who\n1,ann\n", {{"id-column", "who"}}), Strings{"ann"});
  EXPECT_EQ(listed_ids("user\nroot\n", {{"ids-header", "no"}}), (Strings{"user", "root"}));
  EXPECT_EQ(listed_ids("Wer\nann\n", {{"ids-header", "yes"}}), Strings{"ann"});
}

TEST(Ids, KeepALastLetterThatCouldHaveTakenAnAccent) {
  EXPECT_EQ(listed_ids("Minh\nLan", {{"encoding", "windows-1258"}}), (Strings{"Minh", "Lan"}));
  EXPECT_EQ(listed_ids("\xe0\xe1", {{"encoding", "windows-1255"}}), Strings{"\u05d0\u05d1"});
}

TEST(Ids, AreChecked) {
  expect_error(Failure::bad_input, "x: line 2: the id", [] { listed_ids("ann\nb\x1b[0m\n"); });
  expect_error(Failure::bad_input, "1024 bytes", [] { listed_ids(std::string(1025, 'a')); });
  expect_error(Failure::bad_input, "is empty", [] { listed_ids("[\"a\", null]"); });
  expect_error(Failure::bad_input, "no ids", [] { listed_ids("\n"); });
  expect_error(Failure::bad_input, "no ids", [] { listed_ids("subject,file\n"); });
  expect_error(Failure::bad_input, "line 2: has 3 columns, but the table has 2",
               [] { listed_ids("name,id\nLee, Ann,5\nBo,6\n"); });
  expect_error(Failure::bad_input, "limit of 16777216 ids",
               [] { listed_ids(npy("|u1", "(16777217,)", "1")); });
  expect_error(Failure::bad_input, "cut short",
               [] { listed_ids(npy("<u4", "(16777217,)", "1234")); });
}

// The ids that the templates of `gallery` get from `listed`.
Strings joined_ids(std::string_view gallery, std::string_view listed, Options options = {}) {
  const TempFolder folder;
  write_file(folder / "ids", listed);
  options.set("ids", folder / "ids");
  input::TemplateIds ids(options);
  Source source = Source::from_memory(bytes_of(gallery), "x");
  for (input::VectorReader reader(source, options, 2); reader.next();) {
    ids.add(reader);
  }
  return ids.take();
}

const Strings ann_and_bob{"ann", "bob"};

TEST(Ids, AreJoinedOnASharedColumn) {
  const std::string files = npy("|S5", "(2,)", "a.jpgb.jpg");
  for (const std::string& gallery :
       Strings{"file,e0,e1\na.jpg,1,2\nb.jpg,3,4\n", "a.jpg,1,2\nb.jpg,3,4\n",
               "split,img,e0,e1\nx,a.jpg,1,2\nx,b.jpg,3,4\n", R"({"a.jpg":[1,2],"b.jpg":[3,4]})",
               R"([{"path":"a.jpg","v":[1,2]},{"path":"b.jpg","v":[3,4]}])",
               npz({{"files", files}, {"x", npy("|u1", "(2, 2)", "\1\2\3\4")}})}) {
    for (const char* listed : {"file,name\nb.jpg,bob\na.jpg,ann\n", "b.jpg,bob\na.jpg,ann\n",
                               "speaker,File,\nbob,b.jpg,\ncy,c.jpg,\nann,a.jpg,\n",
                               "name,file,split\nbob,b.jpg,x\nann,a.jpg,x\n", "ann\nbob\n",
                               R"([{"file":"b.jpg","id":"bob"},{"file":"a.jpg","id":"ann"}])"}) {
      EXPECT_NO_THROW(EXPECT_EQ(joined_ids(gallery, listed), ann_and_bob)) << gallery << listed;
    }
  }
  EXPECT_EQ(joined_ids("image_id,a,b\n7,1,2\n5,3,4\n", "image_id,name\n5,bob\n7,ann\n"),
            ann_and_bob);
  EXPECT_EQ(joined_ids("ann,1,2\nbob,3,4\n", "bob\nann\n"), ann_and_bob);
  EXPECT_EQ(joined_ids("name,a,b\nx,1,2\ny,3,4\n", "name\nann\nbob\n"), ann_and_bob);
  EXPECT_EQ(joined_ids(",0,1\n0,1,2\n1,3,4\n", ",name\n0,ann\n1,bob\n"), ann_and_bob);
}

TEST(Ids, AJoinInDoubtNamesItsOption) {
  const auto settled = [](const char* gallery, const char* listed, const std::string& option) {
    SCOPED_TRACE(listed);
    expect_hint_works(option, ann_and_bob,
                      [&](const Options& options) { return joined_ids(gallery, listed, options); });
  };
  const char* const keyed = "file,e0,e1\na.jpg,1,2\nb.jpg,3,4\n";
  settled(keyed, "file,name\nx/a.jpg,ann\nx/b.jpg,bob\n", "--join-on none");
  settled(keyed, "file,name\nb.jpg,ann\nc.jpg,bob\n", "--join-on none");
  settled(",0,1\n0,1,2\n1,3,4\n", ",name\n1,bob\n0,ann\n", "--join-on 'Unnamed: 0'");
  settled("id,a,b\n7,1,2\n5,3,4\n", "id,name\n5,bob\n7,ann\n", "--id-column name");
  settled("file,row,a,b\np,0,1,2\nq,1,3,4\n", "file,row,name\nq,0,bob\np,1,ann\n",
          "--join-on file");
}

TEST(Ids, FilesOfOneTemplateAreKeysThemselves) {
  const TempFolder folder;
  for (const char* listed : {"file,name\ns2/1.png,bob\ns1/1.png,ann\n",
                             "path,name\nfaces/s2/1.png,bob\nfaces/s1/1.png,ann\n"}) {
    write_file(folder / "ids", listed);
    input::TemplateIds ids({{"ids", folder / "ids"}});
    ids.add("faces/s1/1.png");
    ids.add("faces/s2/1.png");
    EXPECT_EQ(ids.take(), ann_and_bob);
  }
}

TEST(Ids, RealFilesAgree) {
  if (!real_data("formats")) {
    GTEST_SKIP() << "the real test data is absent";
  }
  const auto file = [](std::string_view name) { return read_file(*real_data(name)); };
  const Strings people{"s0001", "s0001", "s0002", "s0002"};
  EXPECT_EQ(listed_ids(file("formats/openface_labels.csv")), people);
  EXPECT_EQ(listed_ids(file("formats/npy_labels_unicode.npy")), people);
  EXPECT_EQ(listed_ids(file("face-embeddings/labels.csv")).at(399), "s0040");
  for (const std::string name : {"pandas_list_cell", "pandas_ndarray_cell", "pandas_wide_index",
                                 "pandas_wide_roundtrip", "pgvector_copy"}) {
    EXPECT_EQ(row_ids_in(file("formats/" + name + ".csv")), people) << name;
  }
}

}  // namespace
}  // namespace fetool::test
