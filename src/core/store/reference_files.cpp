#include "core/store/reference_files.hpp"

namespace fetool::store {

ReferenceFiles::ReferenceFiles(const Database& database, const Setup& setup, Access access)
    : BulkFiles(database, setup, {"references", "reference", "SELECT file FROM reference_files"},
                access),
      rows_(database) {
  if (access == Access::change) {
    rows_.check_integrity("reference_files");  // A commit deletes every file that no row names.
  }
}

void ReferenceFiles::assign(const std::string& id, std::int64_t file) const {
  rows_.run("INSERT INTO reference_files VALUES (?, ?)", id, file);
}

}  // namespace fetool::store
