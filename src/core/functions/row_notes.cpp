#include "core/functions/row_notes.hpp"

#include <cmath>

namespace fetool::functions {

Digest start_of_note(const Setup& setup) {
  return digest_of({label("fetool-note-v1"), bytes_of(setup.id)});
}

SecretBytes id_note(const Setup& setup, std::string_view id) {
  return ByteWriter().raw(start_of_note(setup)).raw(bytes_of(id)).take();
}

SecretBytes result_note(const Setup& setup, std::uint64_t row, const ResultNote& note) {
  ByteWriter out;
  out.raw(start_of_note(setup)).number(row).text(note.name);
  if (note.scale) {
    out.number<std::int32_t>(note.scale->digit).number<std::int32_t>(note.scale->exponent);
    out.number(note.intercept);
  }
  return out.take();
}

std::pair<std::uint64_t, ResultNote> read_result_note(ByteReader& in) {
  const auto row = in.number<std::uint64_t>();
  ResultNote note{in.text()};
  if (!in.at_end()) {
    const Scale scale{in.number<std::int32_t>(), in.number<std::int32_t>()};
    note.scale = scale;
    note.intercept = in.number<double>();
    if (scale.digit < 1 || scale.digit > Scale::most_digit ||
        scale.exponent < -Scale::most_exponent || scale.exponent > Scale::most_exponent ||
        !std::isfinite(note.intercept)) {
      in.damaged("a row's scale or intercept is out of range");
    }
  }
  in.expect_end();
  return {row, std::move(note)};
}

}  // namespace fetool::functions
