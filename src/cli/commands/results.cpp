#include "cli/commands/results.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace fetool {

void write_line(Call& call, const std::string& plain, const Json& json) {
  call.output().write(bytes_of((call.request.json ? json_line(json) : plain) + '\n'));
}

void write_verdict(Call& call, std::uint64_t probe, const Verdict& verdict) {
  constexpr std::array names{"match", "no-match", "ambiguous"};
  const bool matched = verdict.result == Verdict::match;
  std::string plain =
      fmt::format("{}\t{}\t{}", probe, names[verdict.result], join(verdict.ids, "\t"));
  Json json{{"probe", probe},
            {"match", matched},
            {"result", names[verdict.result]},
            {"ids", verdict.ids}};
  if (call.options.has(show_score_option.name)) {
    plain += verdict.score ? fmt::format("\t{}", *verdict.score) : "\t";
    json["score"] = verdict.score ? Json(*verdict.score) : Json();
  }
  write_line(call, plain, json);
  call.exit_status = std::max(call.exit_status, matched ? 0 : 1);
}

}  // namespace fetool
