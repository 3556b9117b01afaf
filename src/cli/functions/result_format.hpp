#pragma once

#include "cli/commands/call.hpp"

// The forms in which `decrypt` writes numbers.
namespace fetool {

constexpr OptionSpec format_option{"format", "csv|npy", "write text, or an array for numpy.load"};

// Whether the call asks for an array. It is a usage error with --json, or on a terminal.
bool wants_array(Call& call);

// The header of a .npy file of 64-bit integers or floats, whose items follow in C order.
void start_array(Sink& out, bool is_whole, const std::vector<std::size_t>& shape);

// One row of text, plain or as JSON, whose numbers are decimals of any length. It is made by hand,
// because a JSON library would pass those through a double.
class NumberLine {
 public:
  // `start` is a plain row's first cells, or a JSON row's first fields, with a comma after each.
  NumberLine(Call& call, std::uint64_t row, std::string_view start = "");

  void add(std::string number);
  void finish();

 private:
  Sink* out_;
  bool is_json_;
  bool is_empty_ = true;
};

}  // namespace fetool
