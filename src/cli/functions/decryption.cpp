#include "cli/functions/decryption.hpp"

#include <algorithm>
#include <set>

#include "cli/commands/results.hpp"
#include "cli/functions/result_format.hpp"
#include "core/base/text.hpp"

namespace fetool {
namespace {

std::string csv_cell(const std::string& text) {
  if (text.find_first_of(",;\"") == std::string::npos) {
    return text;
  }
  std::string cell = "\"";
  for (const char letter : text) {
    cell.append(letter == '"' ? 2 : 1, letter);
  }
  return cell + '"';
}

// Exactly, since two results may differ past the digits of a double.
bool is_smaller(const std::string& one, const std::string& other) {
  const auto first = *input::Decimal::parse(one);
  const auto second = *input::Decimal::parse(other);
  if (first.negative() != second.negative()) {
    return first.negative();
  }
  const auto order = first.compare_magnitude(second);
  return first.negative() ? std::is_gt(order) : std::is_lt(order);
}

mpz_class intercept_in_units(double intercept, const functions::Scale& scale) {
  mpz_class power;
  mpz_ui_pow_ui(power.get_mpz_t(), 10, std::abs(scale.exponent));
  const mpq_class unit = scale.exponent < 0 ? mpq_class(1, power) : mpq_class(power);
  const mpq_class half(intercept < 0 ? -1 : 1, 2);
  return mpz_class(mpq_class(intercept) / (unit * scale.digit) + half);
}

bool has_whole_results(const IntegerTask& task) {
  return !task.table && !task.y.precision.rounds();
}

}  // namespace

const OptionSpecs& Decryption::options() {
  static const OptionSpecs specs{
      {"names", "", "print a header of the results' names, and any ids that encrypt kept"},
      {"best", "", "print only the name of each row's largest result"},
      format_option};
  return specs;
}

Decryption::Decryption(Call& call, const IntegerTask& task, const functions::Shape& shape)
    : call_(call),
      task_(task),
      degree_(shape.quadratic ? 2 : 1),
      columns_(call.setup(), shape),
      as_array_(wants_array(call)),
      with_names_(call.options.has("names")),
      only_best_(call.options.has("best")) {
  if (as_array_ && (with_names_ || only_best_)) {
    throw usage_error("an array holds only numbers, so --names and --best do not apply");
  }
}

functions::RowChunks Decryption::keys_in(FileReader& file) {
  const auto waiting = std::make_shared<std::map<std::uint64_t, functions::ResultNote>>();
  const auto take_note = [waiting](ByteReader& in) {
    if (!waiting->insert(functions::read_result_note(in)).second) {
      in.damaged("a row has two notes");
    }
  };
  const auto pass = [this, waiting, &file, row = std::uint64_t{0}](bool is_end) mutable {
    if (!is_end) {
      auto own = waiting->extract(row++);
      notes.push_back(own ? std::move(own.mapped()) : functions::ResultNote{});
    }
    if (is_end ? !waiting->empty() : notes.back().scale.has_value() != task_.table.has_value()) {
      file.damaged("its rows and their notes do not fit together");
    }
  };
  return columns_.keys_in(file).with_notes(take_note, pass);
}

functions::RowChunks Decryption::ciphertexts_in(FileReader& file) {
  end_ciphertexts();
  file_ = file.name();
  return columns_.ciphertexts_in(file).with_notes(
      [this](ByteReader& in) { ids_.emplace_back(text_of(in.rest())); }, [](bool /*is_end*/) {});
}

void Decryption::end_ciphertexts() {
  input::refuse_if(!ids_.empty(), "{}: damaged: it has more ids than rows", file_);
  file_has_ids_.reset();
}

std::optional<std::string> Decryption::next_id() {
  file_has_ids_ = file_has_ids_.value_or(!ids_.empty());
  input::refuse_if(*file_has_ids_ == ids_.empty(), "{}: damaged: only some rows have ids", file_);
  if (ids_.empty()) {
    return std::nullopt;
  }
  std::string id = std::move(ids_.front());
  ids_.pop_front();
  if (with_names_) {
    at_place(file_, [&] { store::check_new_id(id); });
  }
  return id;
}

void Decryption::start() {
  if (only_best_ && notes.size() < 2) {
    throw usage_error("--best needs keys for at least two results")
        .with_hint("for a model of two classes, the sign of its one result decides");
  }
  has_id_column_ = with_names_ && !ids_.empty();
  std::set<std::string> taken{has_id_column_ && !only_best_ ? "id" : ""};
  for (const functions::ResultNote& note : notes) {
    names_.push_back(note.name.empty() ? fmt::format("result_{}", names_.size() + 1) : note.name);
    if (with_names_ || only_best_) {
      at_place("the name of a key's result", [&] { store::check_new_id(names_.back()); });
      input::refuse_if(!taken.insert(names_.back()).second,
                       input::Hint{"give keygen rows with different ids, or decrypt them apart"},
                       "two columns of the results would be called {}", in_quotes(names_.back()));
    }
    intercepts_.push_back(note.scale ? intercept_in_units(note.intercept, *note.scale) : 0);
  }
  if (with_names_ && !call_.request.json) {
    std::vector<std::string> cells(names_.size());
    std::ranges::transform(names_, cells.begin(), csv_cell);
    write_line(call_, (has_id_column_ ? "id," : "") + (only_best_ ? "best" : join(cells, ",")), {});
  }
}

std::string Decryption::in_own_units(std::size_t key, const std::string& units) const {
  const auto& scale = notes[key].scale;
  if (!scale) {
    return task_.format(units, degree_);
  }
  const mpz_class digits = (mpz_class(units, 10) + intercepts_[key]) * scale->digit;
  return input::written_in_full(digits.get_str(), scale->exponent);
}

void Decryption::hold_for_array(const std::string& number) {
  const auto held = [&](auto item) {
    input::refuse_if(!item, input::Hint{"--format csv prints it in full"},
                     "a result is too large for an array's 64 bits");
    items_.number(*item);
  };
  if (has_whole_results(task_)) {
    held(parse_integer(number));
  } else {
    held(parse_real(number));
  }
}

void Decryption::write_text(const std::optional<std::string>& id,
                            std::vector<std::string> numbers) {
  input::refuse_if(with_names_ && id.has_value() != has_id_column_,
                   input::Hint{"encrypt all of them with --keep-ids, or decrypt them apart"},
                   "{}: has {}ids, unlike the ciphertexts before it", file_, id ? "" : "no ");
  Json fields = Json::object();
  std::string cells;
  if (has_id_column_) {
    fields["id"] = *id;
    cells = csv_cell(*id) + ',';
  }
  if (only_best_) {
    const std::string& best =
        names_[std::ranges::max_element(numbers, is_smaller) - numbers.begin()];
    Json object{{"row", row_}};
    object.update(fields);
    object["best"] = best;
    write_line(call_, cells + csv_cell(best), object);
    return;
  }
  if (with_names_ && call_.request.json) {
    fields["names"] = names_;
    cells = json_line(fields).substr(1);
    cells.back() = ',';
  }
  NumberLine line(call_, row_, cells);
  for (std::string& number : numbers) {
    line.add(std::move(number));
  }
  line.finish();
}

void Decryption::write(std::span<const std::string> units) {
  if (row_ == 0) {
    start();
  }
  const auto id = next_id();
  std::vector<std::string> numbers;
  for (const std::string& result : units) {
    numbers.push_back(in_own_units(numbers.size(), result));
  }
  if (as_array_) {
    std::ranges::for_each(numbers, [&](const std::string& number) { hold_for_array(number); });
  } else {
    write_text(id, std::move(numbers));
  }
  ++row_;
}

void Decryption::finish() {
  end_ciphertexts();
  if (as_array_) {
    start_array(call_.output(), has_whole_results(task_), {row_, notes.size()});
    call_.output().write(items_.view());
  }
}

}  // namespace fetool
