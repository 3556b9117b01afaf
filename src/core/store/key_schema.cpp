#include "core/store/schema.hpp"
#include "core/store/version_1.hpp"

namespace fetool::store {
namespace {

constexpr std::int64_t key_application_id = 0x4645544b;  // "FETK"

void start_with_no_tables(const Database& /*database*/) {}

}  // namespace

const Schema& key_schema() {
  static const Schema schema{key_application_id,
                             {
                                 start_with_no_tables,        // 1
                                 upgrade_key_from_version_1,  // 2
                             }};
  return schema;
}

}  // namespace fetool::store
