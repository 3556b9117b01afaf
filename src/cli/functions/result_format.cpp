#include "cli/functions/result_format.hpp"

#include <fmt/format.h>

namespace fetool {

bool wants_array(Call& call) {
  if (call.options.choice(format_option.name, {"csv", "npy"}) != "npy") {
    return false;
  }
  if (call.request.json) {
    throw usage_error("give --format npy or --json, not both");
  }
  if (call.output().is_terminal()) {
    throw usage_error("an array is binary, and will not be written to a terminal")
        .with_hint("use -o FILE or a pipe");
  }
  return true;
}

// Version 1.0 of numpy's format, in which the items start at a multiple of 64.
void start_array(Sink& out, bool is_whole, const std::vector<std::size_t>& shape) {
  constexpr std::string_view magic("\x93NUMPY\1\0", 8);
  constexpr std::size_t before = magic.size() + sizeof(std::uint16_t);
  std::string header =
      fmt::format("{{'descr': '<{}8', 'fortran_order': False, 'shape': ({}{}), }}",
                  is_whole ? 'i' : 'f', fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  header.resize(round_up(before + header.size() + 1, 64) - before, ' ');
  header.back() = '\n';
  ByteWriter start;
  start.raw(bytes_of(magic)).number(static_cast<std::uint16_t>(header.size()));
  out.write(start.raw(bytes_of(header)).view());
}

NumberLine::NumberLine(Call& call, std::uint64_t row, std::string_view start)
    : out_(&call.output()), is_json_(call.request.json) {
  out_->write(bytes_of(is_json_ ? fmt::format(R"({{"row":{},{}"results":[)", row, start)
                                : std::string(start)));
}

void NumberLine::add(std::string number) {
  if (!std::exchange(is_empty_, false)) {
    out_->write(bytes_of(std::string_view(",")));
  }
  out_->write(bytes_of(number));
  wipe(number.data(), number.size());
}

void NumberLine::finish() {
  out_->write(bytes_of(std::string_view(is_json_ ? "]}\n" : "\n")));
}

}  // namespace fetool
