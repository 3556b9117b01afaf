#include "core/functions/column_lists.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/functions/column_names.hpp"
#include "core/functions/row_notes.hpp"

namespace fetool::functions {
namespace {

// No row starts with these 32 bytes, unless it was made to.
Digest start_of_list(const Setup& setup) {
  return digest_of({label("fetool-columns-v1"), bytes_of(setup.id)});
}

}  // namespace

ColumnDigests digests_of(const Setup& setup, const ColumnNames& names) {
  ColumnDigests digests;
  for (const std::string& name : names) {
    const Digest digest =
        digest_of({label("fetool-column-v1"), bytes_of(setup.id), bytes_of(folded(name))});
    digests.push_back(ByteReader(digest, "").number<std::uint64_t>());
  }
  return digests;
}

SecretBytes key_column_list(const Setup& setup, const ColumnNames& names) {
  ByteWriter list;
  list.raw(start_of_list(setup));
  for (const std::string& name : names) {
    list.text(name);
  }
  return list.take();
}

SecretBytes ciphertext_column_list(const Setup& setup, const ColumnNames& names) {
  return ByteWriter().raw(start_of_list(setup)).raw(bytes_of(digests_of(setup, names))).take();
}

ColumnNames read_key_columns(ByteReader& in, std::size_t count) {
  ColumnNames names;
  while (names.size() < count) {
    names.push_back(in.text());
  }
  in.expect_end();
  return names;
}

ColumnDigests read_ciphertext_columns(ByteReader& in, std::size_t count) {
  ColumnDigests digests(count);
  in.fill(digests);
  in.expect_end();
  return digests;
}

RowChunks::RowChunks(FileReader& file, std::function<void(ByteReader&)> take_list)
    : file_(&file),
      list_start_(start_of_list(file.header().setup)),
      take_list_(std::move(take_list)) {}

RowChunks RowChunks::with_notes(std::function<void(ByteReader&)> take_note,
                                std::function<void(bool)> pass) && {
  note_start_ = start_of_note(file_->header().setup);
  take_note_ = std::move(take_note);
  pass_ = std::move(pass);
  return std::move(*this);
}

std::optional<ByteReader> RowChunks::next() {
  while (auto in = has_row_ ? file_->next_fields() : file_->fields()) {
    const std::string_view chunk = text_of(ByteReader(*in).rest());
    const bool is_list = chunk.starts_with(text_of(list_start_));
    if (!is_list && !(take_note_ && chunk.starts_with(text_of(note_start_)))) {
      has_row_ = true;
      pass_(false);
      return in;
    }
    in->raw(sizeof(Digest));
    (is_list ? take_list_ : take_note_)(*in);
  }
  pass_(true);
  return std::nullopt;
}

void RowChunks::finish() {
  if (next()) {
    file_->damaged("it has a chunk too many");
  }
}

}  // namespace fetool::functions
