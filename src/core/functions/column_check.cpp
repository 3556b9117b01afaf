#include "core/functions/column_check.hpp"

#include <algorithm>
#include <set>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/functions/column_names.hpp"

namespace fetool::functions {
namespace {

// The entries of x, if the diagonal of a matrix is named like "age*age"; otherwise nothing.
ColumnNames entries_of_matrix(const ColumnNames& matrix, std::size_t length) {
  ColumnNames entries;
  for (std::size_t i = 0; i < length; ++i) {
    const std::string square = folded(matrix[i * (length + 1)]);
    const std::string& half = entries.emplace_back(square.substr(0, square.size() / 2));
    if (half + half != square) {
      return {};
    }
  }
  return entries;
}

// Such as x1, x2, x3, which another program may count from x0.
bool are_numbered(const ColumnNames& names) {
  const auto stem = [](std::string_view name) {
    return name.substr(0, name.find_last_not_of("0123456789") + 1);
  };
  return std::ranges::all_of(names, [&](auto& name) { return stem(name) == stem(names.front()); });
}

Error out_of_order(const std::string& message) {
  return Error(Failure::bad_input, message)
      .with_hint("weights meet values by position, so make these files from columns in one order");
}

std::size_t first_difference(const ColumnDigests& one, const ColumnDigests& other) {
  return std::ranges::mismatch(one, other).in1 - one.begin();
}

}  // namespace

ColumnCheck::ColumnCheck(Setup setup, const Shape& shape)
    : setup_(std::move(setup)), shape_(shape), values_(shape.clients) {}

RowChunks ColumnCheck::keys_in(FileReader& file) {
  ++key_files_;
  return {file, [this, is_first = true](ByteReader& in) mutable {
            named_key_files_ += std::exchange(is_first, false) ? 1 : 0;
            add_weights(in.name(), read_key_columns(in, shape_.weights()));
          }};
}

RowChunks ColumnCheck::ciphertexts_in(FileReader& file, std::size_t client) {
  return {file, [this, client](ByteReader& in) {
            values_[client] = {in.name(), read_ciphertext_columns(in, shape_.length)};
            if (shape_.clients == 1) {
              check_round();
            }
          }};
}

const ColumnCheck::Columns* ColumnCheck::other_order(Orders& seen, const Columns& columns) {
  ColumnDigests sorted = columns.digests;
  std::ranges::sort(sorted);
  const Columns& first = seen.emplace(std::move(sorted), columns).first->second;
  return first.digests == columns.digests ? nullptr : &first;
}

void ColumnCheck::add_weights(const std::string& file, ColumnNames names) {
  Columns weights{file, digests_of(setup_, names), std::move(names)};
  if (const Columns* other = other_order(key_orders_, weights)) {
    const std::size_t at = first_difference(weights.digests, other->digests);
    throw out_of_order(fmt::format("{}: has the weight of {} where {} has that of {}", file,
                                   in_quotes(weights.names[at]), other->file,
                                   in_quotes(other->names[at])));
  }
  if (shape_.quadratic) {
    weights.names = entries_of_matrix(weights.names, shape_.length);
    weights.digests = digests_of(setup_, weights.names);
  }
  if (!weights.names.empty() &&
      std::ranges::count(weights_, weights.digests, &Columns::digests) == 0) {
    weights_.push_back(std::move(weights));
  }
}

// A column is out of place if the weight of its name is elsewhere, and meets another column there.
void ColumnCheck::check_against(const Columns& weights) const {
  std::map<std::uint64_t, std::size_t> unmet_weights;
  std::vector<std::pair<std::size_t, std::uint64_t>> unmet_values;
  const std::set<std::uint64_t> known(weights.digests.begin(), weights.digests.end());
  bool has_unknown = false;
  for (std::size_t at = 0; at < shape_.entries(); ++at) {
    const ColumnDigests& values = values_[at / shape_.length].digests;
    if (!values.empty() && values[at % shape_.length] != weights.digests[at]) {
      unmet_weights.emplace(weights.digests[at], at);
      unmet_values.emplace_back(at, values[at % shape_.length]);
      has_unknown = has_unknown || !known.contains(values[at % shape_.length]);
    }
  }
  if (has_unknown && are_numbered(weights.names)) {
    return;
  }
  for (const auto& [at, digest] : unmet_values) {
    if (const auto own = unmet_weights.find(digest); own != unmet_weights.end()) {
      throw out_of_order(fmt::format("{}: has {} as column {}, where {} has the weight of {}",
                                     values_[at / shape_.length].file,
                                     in_quotes(weights.names[own->second]), at % shape_.length + 1,
                                     weights.file, in_quotes(weights.names[at])));
    }
  }
}

bool ColumnCheck::is_named_by_every_key(std::size_t client) const {
  return shape_.clients > 1 && named_key_files_ == key_files_ &&
         std::ranges::all_of(weights_, [&](const Columns& weights) {
           const auto own = std::span(weights.digests).subspan(client * shape_.length);
           return std::ranges::equal(own.first(shape_.length), values_[client].digests);
         });
}

void ColumnCheck::check_round() {
  for (const Columns& weights : weights_) {
    check_against(weights);
  }
  // Clients may differ in their orders if the weights say so.
  bool is_intended = true;
  for (std::size_t client = 0; client < shape_.clients; ++client) {
    is_intended = is_intended && (values_[client].digests.empty() || is_named_by_every_key(client));
  }
  for (const Columns& values : values_) {
    const Columns* other = is_intended ? nullptr : other_order(value_orders_, values);
    if (other != nullptr) {
      const std::size_t at = first_difference(values.digests, other->digests);
      const auto there = std::ranges::find(other->digests, values.digests[at]);
      throw out_of_order(fmt::format(
          "{}: has the columns of {} in another order: its column {} is column {} there",
          values.file, other->file, at + 1, there - other->digests.begin() + 1));
    }
  }
}

}  // namespace fetool::functions
