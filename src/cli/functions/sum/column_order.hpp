#pragma once

#include <map>

#include "cli/commands/request.hpp"
#include "core/functions/column_lists.hpp"

// Values are added by position. Where a client's file names its columns, the ciphertext's header
// has two short digests, of the set of names and of their order, whatever the vector's length.
namespace fetool::sum {

// Empty if there are no names.
Json column_details(const Setup& setup, const functions::ColumnNames& names);

class ColumnOrders {
 public:
  // Bad input if an earlier ciphertext had the same names in another order. Other names may be
  // other words for the same columns, and each new set of them gets a warning, up to 20.
  void check(const FileReader& ciphertext, Console& console);

 private:
  struct First {
    std::string order;
    std::string file;
  };
  std::map<std::string, First> by_names_;
};

}  // namespace fetool::sum
