#include "cli/routes/follow.hpp"

#include <algorithm>
#include <sstream>

#include "cli/commands/hints.hpp"
#include "cli/commands/results.hpp"

namespace fetool {
namespace {

constexpr std::size_t longest_probe = std::size_t{16} << 20;

// Up to and with the byte at which `is_end` first holds, or to the end. A pipe is asked for one
// byte at a time, so nothing waits for the probe after this one.
template <class IsEnd>
std::size_t length_until(Source& source, IsEnd is_end) {
  for (std::size_t length = 1; length <= longest_probe; ++length) {
    const ByteView bytes = source.peek(length);
    if (bytes.size() < length || is_end(text_of(bytes))) {
      return bytes.size();
    }
  }
  throw bad_input("{}: has a probe of over {} MB", source.name(), longest_probe >> 20);
}

// The header is four words and one more space, as a camera's frames have it: no comments.
std::size_t image_length(Source& source) {
  std::size_t words = 0;
  const std::size_t header = length_until(source, [&](std::string_view text) {
    const auto is_space = [&](std::size_t back) {
      return std::isspace(text[text.size() - back] & 0xff) != 0;
    };
    words += text.size() > 1 && is_space(1) && !is_space(2) ? 1 : 0;
    return words == 4;
  });
  std::istringstream fields(std::string(text_of(source.peek(header)).substr(2)));
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::uint32_t white = 0;
  if (!(fields >> width >> height >> white) || std::uint64_t{width} * height > longest_probe) {
    throw bad_input("{}: has a PGM image with no plain header, or too large a one", source.name());
  }
  return header + std::size_t{width} * height * (white > 255 ? 2 : 1);
}

SecretBytes next_probe(Source& source, bool are_images) {
  const std::size_t length =
      are_images && text_of(source.peek(2)) == "P5"
          ? image_length(source)
          : length_until(source, [](std::string_view text) { return text.back() == '\n'; });
  return ByteWriter().raw(source.take(length)).take();
}

bool is_blank(ByteView line) {
  return text_of(line).find_first_not_of(" \t\r\n") == std::string_view::npos;
}

}  // namespace

void follow(Call& call, std::uint64_t& decided, const std::function<void()>& decide) {
  if (call.request.output.value_or("-") != "-") {
    throw usage_error("--follow writes to standard output, so -o does not apply");
  }
  Source source = std::move(call.only_input().data());
  const bool are_images = text_of(source.peek(2)) == "P5";
  const SecretBytes header = call.options.has("header") ? next_probe(source, false) : SecretBytes();
  while (!source.at_end()) {
    const SecretBytes line = next_probe(source, are_images);
    if (is_blank(line)) {
      continue;
    }
    const SecretBytes probe = ByteWriter().raw(header).raw(line).take();
    const std::uint64_t number = decided;
    call.inputs = Inputs(Source::from_memory(probe, fmt::format("probe {}", number)));
    try {
      decide();
    } catch (const Error& error) {
      call.open_output({});
      decided = number;
      const int status = static_cast<int>(error.failure());
      call.exit_status = std::max(call.exit_status, status);
      call.console.warn(explain(error));
      write_line(call, fmt::format("{}\terror\t", decided),
                 {{"probe", decided},
                  {"match", false},
                  {"result", "error"},
                  {"ids", Json::array()},
                  {"error", explain(error)},
                  {"status", status}});
      ++decided;
    }
    call.commit_output();
    call.open_output({});
  }
  // Status 0 would say that everyone has matched.
  if (decided == 0) {
    throw bad_input("{}: has no probe", source.name());
  }
}

}  // namespace fetool
