#include <fmt/format.h>

#include "changes.hpp"
#include "core/store/database.hpp"

namespace fetool::damage {
namespace {

constexpr std::size_t page_size = 4096;
constexpr std::size_t file_header_size = 100;

const store::Schema& schema_of(const fs::path& path) {
  return path.extension() == ".state" ? store::key_schema() : store::party_schema();
}

// Fields of SQLite's header, and of each page that holds rows its type, its count and its contents.
std::vector<std::size_t> bytes_in_use(const std::string& bytes) {
  const auto two_bytes = [&](std::size_t at) -> std::size_t {
    return 256 * static_cast<std::uint8_t>(bytes[at]) + static_cast<std::uint8_t>(bytes[at + 1]);
  };
  std::vector<std::size_t> places{0, 16, 18, 19, 20, 21, 27, 31, 35, 39, 47, 55, 59, 60, 71};
  for (std::size_t page = 0; page < bytes.size(); page += page_size) {
    const std::size_t start = page == 0 ? file_header_size : page;
    const std::size_t contents = two_bytes(start + 5);
    if (bytes[start] == 0 || two_bytes(start + 3) == 0 || contents >= page_size) {
      continue;
    }
    places.insert(places.end(),
                  {start + (page / page_size % 2 == 0 ? 4 : 0), page + page_size - 1});
    const bool is_schema = bytes.find("CREATE ", page) < page + page_size;
    const std::size_t samples = is_schema ? 4 : 2;
    for (std::size_t i = 0; i < samples; ++i) {
      places.push_back(page + contents + (page_size - contents) * i / samples + 1);
    }
  }
  return places;
}

}  // namespace

Changes store_changes(const fs::path& path) {
  const std::string bytes = read_file(path);
  Changes changes =
      raw_changes(path, 63, {50, page_size, bytes.size() - page_size}, bytes_in_use(bytes));
  const auto add = [&](const std::string& name, const std::string& sql) {
    changes.push_back({"forged: " + name, [=](const fs::path& to) {
                         write_file(to, read_file(path));
                         const store::Database copy(to, schema_of(path),
                                                    store::Database::Opening::existing);
                         copy.run_script("PRAGMA foreign_keys = OFF; PRAGMA synchronous = OFF");
                         copy.run_script(sql.c_str());
                       }});
  };
  const store::Database database(path, schema_of(path), store::Database::Opening::existing);
  for (store::Query tables = database.query("SELECT name FROM sqlite_master WHERE type = 'table'");
       tables.next();) {
    const std::string table = tables.text(0);
    if (!database.query("SELECT 1 FROM " + table).next()) {
      continue;
    }
    add("table " + table + " dropped", "DROP TABLE " + table);
    add("table " + table + " emptied", "DELETE FROM " + table);
    for (store::Query columns =
             database.query("SELECT name, type, pk FROM pragma_table_info(?)", table);
         columns.next();) {
      const std::string column = columns.text(0);
      std::vector<std::string> values{"x''", "char(10)"};
      if (columns.text(1) == "INTEGER") {
        values = {"-1", "0", "9223372036854775807", columns.integer(2) == 0 ? "'x'" : "1000000"};
      }
      for (const std::string& value : values) {
        add(fmt::format("table {}.{} = {}", table, column, value),
            fmt::format("UPDATE OR IGNORE {} SET {} = {}", table, column, value));
      }
    }
  }
  add("nothing", "VACUUM");
  return changes;
}

}  // namespace fetool::damage
