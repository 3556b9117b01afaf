#include "core/store/database.hpp"
#include "core/store/schema.hpp"
#include "core/store/version_1.hpp"

namespace fetool::store {
namespace {

constexpr std::int64_t key_application_id = 0x4645544b;  // "FETK"

void start_with_no_tables(const Database& /*database*/) {}

// The twin of `spans` leaves out the entries, which are long, and are authenticated instead.
void add_marks_and_spans(const Database& database) {
  database.run_script(R"(
CREATE TABLE marks (number INTEGER PRIMARY KEY, tag TEXT NOT NULL);
CREATE INDEX marks_twin ON marks (number, tag);
CREATE TABLE unsent (setup TEXT, label TEXT, vector TEXT NOT NULL, PRIMARY KEY (setup, label));
CREATE INDEX unsent_twin ON unsent (setup, label, vector);
CREATE TABLE spans (setup TEXT, label TEXT, position INTEGER, entries BLOB NOT NULL,
                    PRIMARY KEY (setup, label, position));
CREATE INDEX spans_twin ON spans (setup, label, position);
)");
}

}  // namespace

const Schema& key_schema() {
  static const Schema schema{key_application_id,
                             {
                                 start_with_no_tables,        // 1
                                 upgrade_key_from_version_1,  // 2
                                 add_marks_and_spans,         // 3
                             }};
  return schema;
}

}  // namespace fetool::store
