#include "cli/functions/sum/column_order.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/format/message.hpp"

namespace fetool::sum {

Json column_details(const Setup& setup, const functions::ColumnNames& names) {
  if (names.empty()) {
    return Json::object();
  }
  functions::ColumnDigests digests = functions::digests_of(setup, names);
  const auto brief = [&] {
    return to_hex(digest_of({label("fetool-sum-columns-v1"), bytes_of(digests)})).substr(0, 16);
  };
  const std::string order = brief();
  std::ranges::sort(digests);
  return {{"names", brief()}, {"order", order}};
}

void ColumnOrders::check(const FileReader& ciphertext, Console& console) {
  if (!ciphertext.header().details.contains("names")) {
    return;
  }
  const std::string names = text_detail(ciphertext, "names");
  const First own{text_detail(ciphertext, "order"), ciphertext.name()};
  constexpr std::size_t most_warnings = 20;
  if (!by_names_.empty() && by_names_.size() <= most_warnings && !by_names_.contains(names)) {
    console.warn(fmt::format("{}: names other columns than {}; values are added by position",
                             own.file, by_names_.begin()->second.file));
  }
  const First& first = by_names_.emplace(names, own).first->second;
  if (first.order != own.order) {
    throw bad_input("{}: has the columns of {} in another order", own.file, first.file)
        .with_hint("values are added by position, so give encrypt one order with --columns");
  }
}

}  // namespace fetool::sum
