#include "cli/functions/sum/client_set.hpp"

#include <bit>

#include "cli/functions/integer_task.hpp"
#include "cli/input/text_stream.hpp"
#include "core/base/text.hpp"

namespace fetool::sum {

const OptionSpecs& ClientSet::options() {
  static const OptionSpecs specs{
      {"clients", "LIST", "the clients that a sum adds up, as in 1-6,8-10 (default: all)"},
      {"clients-file", "FILE", "the same list from a file, which may have a client on each line"}};
  return specs;
}

void ClientSet::add_list(std::string_view list, std::size_t clients) {
  constexpr std::string_view gaps = ", \t\n";
  for (std::size_t start = list.find_first_not_of(gaps); start != std::string_view::npos;) {
    const std::string_view item = list.substr(start, list.find_first_of(gaps, start) - start);
    const std::size_t dash = item.find('-');
    const auto first = parse_integer(item.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : parse_integer(item.substr(dash + 1));
    if (!first || !last || *first < 1 || *first > *last || std::cmp_greater(*last, clients)) {
      throw bad_input("{} is no client from 1 to {}, nor a range of them", in_quotes(item),
                      clients);
    }
    for (std::int64_t client = *first; client <= *last; ++client) {
      add(client - 1);
    }
    start = list.find_first_not_of(gaps, start + item.size());
  }
}

ClientSet ClientSet::named(const Options& given, std::size_t clients) {
  ClientSet set(clients);
  const auto path = given.text("clients-file");
  if (!path) {
    const std::string list = given.text("clients").value_or(fmt::format("1-{}", clients));
    as_usage([&] { at_place("--clients", [&] { set.add_list(list, clients); }); });
    return set;
  }
  if (given.has("clients")) {
    throw usage_error("give --clients or --clients-file, not both");
  }
  Source source = Source::open(*path);
  input::TextStream text(source, given);
  while (text.extend()) {
  }
  at_place(source.name(), [&] { set.add_list(text.text(), clients); });
  return set;
}

ClientSet ClientSet::read(ByteReader in, std::size_t clients) {
  ClientSet set(clients);
  in.fill(set.bits_);
  in.expect_end();
  if (set.bits_.back() >> ((clients - 1) % 8 + 1) != 0 || set.size() == 0) {
    in.damaged("its list of clients is malformed");
  }
  return set;
}

std::size_t ClientSet::size() const {
  std::size_t count = 0;
  for (const std::uint8_t byte : bits_) {
    count += std::popcount(byte);
  }
  return count;
}

}  // namespace fetool::sum
