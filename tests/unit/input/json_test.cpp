#include "input/files.hpp"

namespace fetool::test {
namespace {

// `text` with a vector in place of each of A and B.
std::string with_vectors(std::string_view text) {
  std::string file;
  for (const char letter : text) {
    const std::string other = letter == 'B' ? "[4,0.25,-6]" : std::string(1, letter);
    file += letter == 'A' ? "[1.5,-2,3]" : other;
  }
  return file;
}

const Table first_only{{1.5, -2, 3}};
const Table second_only{{4, 0.25, -6}};
const Table both_rows{first_only[0], second_only[0]};

TEST(Json, EveryArrangementGivesTheSameRows) {
  for (
      const std::string_view file : {
          "[A,B]",
          "A\nB\n",
          "[[A],[B]]",
          "```json\n[A,B]\n```\n",
          "// note\n[\n [1.5,\n -2, 3,],\n [\"4\", 25e-2, -6],\n]",
          R"({"embedding":A,"box":[1,2,3]} {"x":{"y":"]"},"embedding":B})",
          R"([[{"embedding":A,"face_confidence":0.9}],[{"embedding":B}]])",
          R"({"results":[{"embedding":A},{"embedding":"[4,0.25,-6]"}],"ok":true,"error":null})",
          R"({"data":[{"vec":A},{"vec":B}],"usage":{"tokens":2}})",
          R"({"data":[{"faces":[{"bbox":[1,2,3],"kps":[[1,2]],"vec":A},{"bbox":[1.5,2,3],"vec":B}]}]})",
          R"({"ann":["1.5","-2","3"],"bob":B})",
          R"({"people":["ann","bob"],"x":[A,B]})",
          R"({"tags":["a"],"x":A} {"tags":["b"],"x":B})",
          R"({"embeddings":[A,B],"ids":[1,2]})",
          R"([{"bbox":[1,2],"normed_embedding":A,"score":Infinity},{"normed_embedding":B}])",
          R"({"age":1.5,"city":"x","pay":-2,"kids":3} {"kids":-6,"pay":0.25,"age":4,"city":"y"})",
          R"({"rows":[{"id":1,"a":1.5,"b":-2,"c":3},{"id":2,"a":4,"b":0.25,"c":-6}]})",
          R"({"columns":["a","b","c"],"index":[0,1],"data":[A,B]})",
      }) {
    expect_rows(with_vectors(file), both_rows);
  }
}

TEST(Json, EveryArrangementGivesTheSameIds) {
  for (
      const std::string_view file : {
          R"([{"name":"\u0061nn","embedding":A},{"embedding":B,"id":7}])",
          R"({" ann ":A,"7":B})",
          R"({"ann":A} {"7":B})",
          R"({"ann":[{"embedding":A,"file":"a.png"}],"7":[{"embedding":B}]})",
          R"({"users":{"ann":{"face":A},"7":{"face":B}}})",
          R"({"vectors":[A,B],"names":["ann","7"]})",
          R"([["ann",A],[B,7]])",
          R"([{"label_name":"ann","audio_embeddings":[A]},{"label_name":"7","audio_embeddings":[B]}])",
          R"({"id":"request","data":[{"name":"ann","v":A},{"name":"7","v":B}]})",
          R"([{"id":"bob","id":"ann","v":A},{"id":7,"v":B}])",
          R"({"embedding":{"0":A,"1":B},"name":{"1":"7","0":"ann"}})",
          R"({"0":{"name":"ann","v":A},"1":{"name":"7","v":B}})",
          R"({"file":{"ann":"a.png","7":"b.png"},"embedding":{"ann":A,"7":B}})",
          R"([{"name":"ann","score":0.5,"d":{"0":1.5,"1":-2,"2":3}},{"name":"7","d":{"0":4,"1":0.25,"2":-6}}])",
          R"({"ann":{"0":1.5,"1":-2,"2":3},"7":{"0":4,"1":0.25,"2":-6}})",
          R"([{"0":1.5,"1":-2,"2":3,"name":"ann"},{"0":4,"1":0.25,"2":-6,"name":"7"}])",
      }) {
    expect_rows(with_vectors(file), both_rows);
    EXPECT_NO_THROW(EXPECT_EQ(row_ids_in(with_vectors(file), 3), (Strings{"ann", "7"}))) << file;
  }
  EXPECT_EQ(row_ids_in(with_vectors(R"({"ann":[A,B],"bob":[A]})")), (Strings{"ann", "ann", "bob"}));
  EXPECT_EQ(row_ids_in(with_vectors(R"({"id":1,"who":"ann","v":A})"), {}, {{"id-column", "who"}}),
            Strings{"ann"});
  for (const char* file :
       {R"({"embedding":A})", R"({"status":"ok","v":A})", R"({"results":[{"v":A}]})"}) {
    EXPECT_EQ(row_ids_in(with_vectors(file)), Strings{"(none)"}) << file;
  }
}

TEST(Json, NobodyIsHiddenByAName) {
  for (const std::string name :
       {"data", "results", "embedding", "vector", "id", "name", "index", "box", "columns"}) {
    const std::string file = with_vectors(R"({"ann":A,")" + name + R"(":B,"cy":A})");
    EXPECT_NO_THROW(EXPECT_EQ(row_ids_in(file, 3), (Strings{"ann", name, "cy"}))) << name;
  }
  expect_settled(with_vectors(R"({"ann":A,"vector":B})"), 3, "--array '*'", both_rows);
  expect_refused(with_vectors(R"({"ann":A,"bob":[1,2]})"), "has 2 values, not 3", 3);
  expect_refused(with_vectors(R"({"ann":A,"bob":null})"), "null", 3);
  expect_refused(with_vectors(R"({"ann":[{"v":A}],"bob":[]})"), "null or empty", 3);
  expect_refused(with_vectors(R"({"ann":{"v":A},"bob":{"v":[1,2]}})"), "has 2 values", 3);
}

TEST(Json, ArrayReachesAnyDepth) {
  expect_settled(with_vectors(R"({"id":1,"a":A,"b":B})"), 3, "--array b", second_only);
  expect_settled(with_vectors(R"({"data":[{"faces":[{"embedding":A,"normed_embedding":B}]}]})"), 3,
                 "--array normed_embedding", second_only);
  expect_settled(with_vectors(R"([{"left":{"v":A},"right":{"v":B}}])"), 3, "--array right",
                 second_only);
  expect_settled(with_vectors(R"({"train_embeddings":[A,A],"test_embeddings":[B]})"), 3,
                 "--array test_embeddings", second_only);
  const std::string eyes = with_vectors(R"([{"l":{"v":A,"w":A},"r":{"v":B,"w":A}}])");
  expect_refused(eyes, "--array r.v", 3, {{"array", "v"}});
  EXPECT_EQ(reals_in(eyes, 3, {{"array", "r.v"}}), second_only);
  expect_refused(eyes, "no field called 'u'", 3, {{"array", "u"}});
  expect_settled(R"({"a":{"0":1,"1":2},"b":{"0":3,"1":4}})", 2, "--array '*'", {{1, 2}, {3, 4}});
}

TEST(Json, ABoxNeverStandsInForTheEmbedding) {
  for (const char* embedding : {"null", "[]", "[0.5,0.5]"}) {
    for (const char* box : {R"("bbox":[1,2,3])", R"("pose":[1.5,2,3])",
                            R"("facial_area":{"x":1,"y":2,"w":3})", R"("x":1,"y":2,"w":3)"}) {
      const std::string bad = fmt::format(R"({{"embedding":{},{}}})", embedding, box);
      expect_refused("[" + bad + "]", "x: line 1", 3);
      expect_refused(with_vectors(R"({"embedding":A})") + "\n" + bad, "x: line 2", 3);
    }
  }
  expect_refused(with_vectors(R"([{"face":A,"voice":null},{"face":null,"voice":B}])"), "x: line 1",
                 3);
  expect_refused(with_vectors(R"([{"face":A,"n":1},{"voice":B,"n":1}])"), "other fields", 3);
  expect_refused(R"({"a":1,"b":2} {"a":1,"c":2})", "other fields", 2);
  expect_settled(R"({"a":1} {"a":2})", 2, "--flatten", {{1, 2}});
}

TEST(Json, AnEmbeddingOfNoFaceIsRefused) {
  expect_settled(with_vectors(R"([{"embedding":A,"face_confidence":0.0}])"), 3, "--allow-no-face",
                 first_only);
  expect_settled("embedding,face_confidence\n\"[1.5,-2,3]\",0\n", 3, "--allow-no-face", first_only);
}

TEST(Json, NamesLineAndColumn) {
  expect_refused("[[1,2],\n [3,null]]", "x: line 2, column 5: 'null' is not a finite number");
  expect_refused("[[1,2],[3,4]", "line 1, column 13: is not valid JSON");
  expect_refused("[[1,2],", "the text ends inside");
  expect_refused(R"({"ann":["n/a",2],"bob":[3,4]})", "column 9: 'n/a' is not a finite number");
  expect_refused("[1,,2]", "column 4: is not valid JSON");
  expect_refused("[{'face': [1, 2]}]", "json.dump");
  expect_refused("[[1,2],[3]]", "line 1, column 8: has 1 value, not 2");
  expect_refused(R"([{"embedding":[1]},{"error":"no face"}])", "column 20: holds no vector");
  expect_refused(R"({"ids":[1,2],"embeddings":[[1]]})", "2 ids for 1 template");
  expect_refused(std::string(1000000, '['), "deeper than the limit of 32");
}

}  // namespace
}  // namespace fetool::test
