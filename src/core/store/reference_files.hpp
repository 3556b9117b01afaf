#pragma once

#include "core/store/bulk_files.hpp"

namespace fetool::store {

// A file for each sample of a 1:1 gallery whose references are too large for their records. It
// goes with the first commit after its person does.
class ReferenceFiles : public BulkFiles {
 public:
  ReferenceFiles(const Database& database, const Setup& setup, Access access);

  // The person must be enrolled.
  void assign(const std::string& id, std::int64_t file) const;

 private:
  const Database& rows_;
};

}  // namespace fetool::store
