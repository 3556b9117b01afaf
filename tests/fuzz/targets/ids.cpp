// Files of ids and labels.

#include "cli/input/ids.hpp"

#include "core/format/json.hpp"
#include "input/numpy_files.hpp"
#include "targets/harness.hpp"
#include "targets/text_windows.hpp"

namespace fetool::fuzz {
namespace {

std::vector<std::string> ids_in(Source& source, const Options& options) {
  const input::IdFile listed(source, options);
  const std::size_t column = listed.id_column();
  std::vector<std::string> ids;
  while (ids.size() < listed.rows) {
    ids.push_back(listed.id(ids.size(), column));
  }
  return ids;
}

// Written by another library, or quoted as RFC 4180 has it, the same ids must come back.
void require_ids_survive(const std::vector<std::string>& ids, bool as_json) {
  std::string table = "number,id\n";
  for (const std::string& id : ids) {
    table += "7,\"";
    for (const char letter : id) {
      table.append(letter == '"' ? 2 : 1, letter);
    }
    table += "\"\n";
  }
  // dump throws on text that is not UTF-8.
  const std::string file = as_json ? Json(ids).dump(-1, ' ', true) : table;
  const Options options{{"ids-header", "yes"}};
  const Outcome outcome = outcome_of(file, {}, [&](Source& source, std::string& /*results*/) {
    require(ids_in(source, options) == ids, "ids come back as they were written");
  });
  require(!outcome.error, "ids that were read once are read again: " + outcome.error.value_or(""));
}

bool run_ids(const Case& input) {
  const std::string file = input.file_or_archive();
  std::vector<std::string> ids;
  const Reader read = [&](Source& source, std::string& results) {
    ids = ids_in(source, input.options);
    require(!ids.empty(), "a file with no id is refused");
    for (const std::string& id : ids) {
      require_valid_id(id);
      results.append(id).push_back('\n');
    }
  };
  const Outcome outcome = outcome_from_any_source(file, input.options, read);
  if (!outcome.error) {
    require_ids_survive(ids, file.size() % 3 == 0);
  }
  require_same_when_resaved(file, input.options, read, outcome);
  require_same_through_a_small_window(file, input.options);
  return !outcome.error;
}

std::vector<std::string> id_seeds() {
  using test::npy;
  using test::raw;
  const std::string names = npy("<U2", "(2,)", raw<char32_t>({0x1f600, 0xe9, 0x4e00, 0}));
  const std::string numbers = npy("<f8", "(2, 1)", raw<double>({7, 8}), true);
  return {"ann\nbob\nSmith, Jo\n",
          "name\nZo\u00eb\n\"a \"\"b\"\"\"\n",
          "Staff\nrow,subject_id,file\n0,007,a.png\n1,008,b.png\n",
          ",0\n0,ann\n1,bob\n",
          "0\nann\nbob\n",
          "1\tann\n2\tbob\n",
          "1,./faces/ann/1.png\n2,./faces/bob/1.png\n",
          "sep=;\nid;age\nann;3\n",
          "--id-column=2 --ids-header=no\nx ann\ny bob\n",
          "--id-column=who --ids-header=yes\nwho|id\nann|1\n",
          "--id-column=0 --encoding=windows-1252\nZo\xeb, A\n",
          std::string("\xfe\xff\0a\0\n\0b", 8),
          R"(["ann", 7, "b\ud83d\ude00", ["c"]])",
          "{\"name\": \"ann\", \"x\": [1, {}]}\n{\"name\": [1, 2]}\n",
          names,
          numbers,
          npy("|S3", "(2,)", "annbob"),
          npy(">i2", "()", "\1\2"),
          test::npz({{"labels", names}, {"x", numbers}}, true),
          "--zip=stored\n\n--part a\n" + names + "\n--part b\n" + numbers};
}

}  // namespace

Target ids_target() {
  return {"ids", run_ids, id_seeds};
}

}  // namespace fetool::fuzz
