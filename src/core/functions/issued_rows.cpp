#include "core/functions/issued_rows.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/format/stored_secret.hpp"

namespace fetool::functions {

IssuedRows::IssuedRows(StatefulKey key, const Shape& shape, std::string label, Leaks leaks)
    : key_(std::move(key)),
      shape_(shape),
      label_(std::move(label)),
      leaks_(leaks),
      span_seed_(key_.derived_secret("fetool-span-v1")),
      storage_key_(key_.derived_secret("fetool-span-storage-v1")),
      new_rows_(shape, span_seed_) {}

void IssuedRows::refuse_leak(const std::optional<std::string>& leak, bool with_earlier_rows) const {
  if (!leak) {
    return;
  }
  const std::string scope = label_.empty() ? "this key" : "the label " + in_quotes(label_);
  throw refusal("{}: these weights{} would {}", key_.name(),
                with_earlier_rows ? fmt::format(", with those issued under {} before,", scope) : "",
                *leak);
}

void IssuedRows::add(Units weights) {
  new_rows_.add(weights);
  if (leaks_ == Leaks::refuse) {
    refuse_leak(new_rows_.leak_by_rank(), false);
  }
}

SecretBytes IssuedRows::row_context(std::size_t position) const {
  return ByteWriter().text(label_).number<std::uint64_t>(position).take();
}

Disclosure IssuedRows::recorded_rows() {
  Disclosure recorded(shape_, span_seed_);
  RowSpan& span = recorded.span();
  key_.state().for_each_span_row(label_, [&](ByteView stored) {
    const auto plain = decrypt_stored(stored, row_context(span.rank()), storage_key_);
    if (!plain) {
      throw bad_input("{}: is damaged, or is not the state of {}", key_.state().path(),
                      key_.name());
    }
    RowSpan::Row row(span.width(), 0);
    const auto entries = std::span(row).first(shape_.entries());
    ByteReader in(*plain, key_.state().path());
    in.fill(entries);
    in.expect_end();
    span.restore(std::move(row));
  });
  return recorded;
}

// Each mark rewrites the key, and one of rlwe can take gigabytes. So a large key gets a mark only
// when the rank passes another sixteenth of the entries, which is all that an older copy of its
// state could then leave out.
bool IssuedRows::is_mark_due(std::size_t rank_before) const {
  constexpr std::uint64_t large_key = 1 << 20;
  const auto sixteenths = [&](std::size_t rank) { return 16 * rank / shape_.entries(); };
  return !key_.is_marked() ||
         (rank_ > rank_before &&
          (key_.file_size() < large_key || sixteenths(rank_) > sixteenths(rank_before)));
}

void IssuedRows::record() {
  store::KeyState& state = key_.state();
  store::Transaction recording = state.lock();
  Disclosure all = recorded_rows();
  const std::size_t before = all.span().rank();
  if (before == 0) {
    std::swap(all, new_rows_);
  } else {
    all.merge(new_rows_);
  }
  rank_ = all.span().rank();
  if (leaks_ == Leaks::refuse) {
    // Rows that add nothing are harmless, unless they are themselves a leak that was once allowed.
    refuse_leak((rank_ > before ? all : new_rows_).leak(), before > 0 && rank_ > before);
  }
  for (std::size_t position = before; position < rank_; ++position) {
    const auto entries = std::span(all.span().row(position)).first(shape_.entries());
    state.add_span_row(label_, position,
                       encrypt_stored(bytes_of(entries), row_context(position), storage_key_));
  }
  if (is_mark_due(before)) {
    state.add_mark();
  }
  recording.commit();

  const store::Transaction rewriting = state.lock();
  key_.take_newest_mark();
}

}  // namespace fetool::functions
