#include "cli/protocols/arguments.hpp"

#include <algorithm>
#include <set>

#include "cli/protocols/enrolment_ids.hpp"
#include "cli/protocols/new_passphrase.hpp"
#include "core/protocol/arguments.hpp"
#include "core/protocol/freshness.hpp"
#include "core/protocol/identification/split.hpp"
#include "core/protocol/tuning.hpp"
#include "core/store/logins.hpp"

namespace fetool {
namespace {

constexpr OptionSpec probe_option{"probe", "FILE",
                                  "the probe that the answer must be for (default: the newest)"};

Ids named_people(const Invocation& running) {
  const std::vector<std::string>& words = running.call.request.operands;
  if (words.empty()) {
    throw usage_error("{} needs an id", running.call.command.verb);
  }
  const std::set<std::string> distinct(words.begin(), words.end());
  return {{distinct.begin(), distinct.end()}};
}

Admission chosen_admission(const Invocation& running) {
  const Options& options = running.call.options;
  if (!options.has(add_option.name)) {
    return {options.has(replace_option.name) ? store::Enrolling::replace : store::Enrolling::fresh};
  }
  if (options.has(replace_option.name)) {
    throw usage_error("give only one of --add and --replace");
  }
  return {store::Enrolling::add};
}

NewParams chosen_params(const Invocation& running) {
  const Call& call = running.call;
  NewParams chosen;
  for (const std::string_view param : tunable_params) {
    std::string option(param);
    std::ranges::replace(option, '_', '-');
    if (!call.options.has(option)) {
      continue;
    }
    if (!call.setup().params.contains(param)) {
      throw usage_error("--{} does not apply to this {} gallery", option, call.workflow.name);
    }
    const std::int64_t most = option == "max-attempts" ? store::Logins::most_failures : 1'000'000;
    chosen.values[param] = option == "threshold" ? Json(*call.options.real(option, -1e12, 1e12))
                                                 : Json(*call.options.integer(option, 0, most));
  }
  return chosen;
}

Lifetime chosen_lifetime(const Invocation& running) {
  const auto given = running.call.options.integer(lifetime_option.name, 1, Lifetime::most_seconds);
  return given ? Lifetime{std::chrono::seconds(*given)} : running.site.params(Lifetime::of);
}

Awaited awaited_probe(const Invocation& running) {
  if (!running.call.options.has(probe_option.name)) {
    return {};
  }
  FileReader file = running.call.open_option(probe_option.name, "probe");
  return {tag_of_probe(file)};
}

identification::SplitOrder split_order(const Invocation& running) {
  const Call& call = running.call;
  if (call.request.output.value_or("-") == "-") {
    throw usage_error("gallery split needs -o, with a folder for the shards");
  }
  identification::SplitOrder order{*call.request.output,
                                   call.options.integer("shards", 1, identification::most_shards)};
  if (std::filesystem::exists(order.target) && !std::filesystem::is_directory(order.target)) {
    throw usage_error("'{}' is not a folder", order.target.string());
  }
  if (wants_new_passphrase(call.options, call.keys.front().is_protected(), "the shards")) {
    order.passphrase = std::make_shared<Passphrase>(
        passphrase_from(call.options.text("new-passphrase-file"), call.console));
  }
  order.may_unprotect = call.options.has(no_passphrase_option.name);
  return order;
}

}  // namespace

Argument only_alone(Argument argument) {
  argument.options = [own = argument.options](const Step& step, bool alone) {
    return alone ? own(step, alone) : OptionSpecs();
  };
  return argument;
}

Envelope read_challenge(const Call& call, std::string_view kind) {
  FileReader file(
      Source::open(*call.options.require(challenge_option.name).text(challenge_option.name)));
  if (file.header().kind == "challenge" && kind == "attempt-keys") {
    throw bad_input("{}: is the server's challenge, which the key server must answer first",
                    file.name())
        .with_hint("pass it through `fetool keygen -k SITE/keyserver`");
  }
  file.expect(kind, call.setup());
  return Envelope(std::move(file));
}

ArgumentList common_arguments() {
  Argument admission = argument<Admission>({}, chosen_admission);
  // A device takes it too, to fail early beside the server, and to use a token that there is.
  admission.options = [](const Step& step, bool /*alone*/) {
    return step.makes == nullptr ? OptionSpecs{replace_option, add_option}
                                 : OptionSpecs{add_option};
  };
  return {
      admission,
      argument<NewParams>({{"threshold", "X", "the score at which a match ends"},
                           {"min-bits", "N", "iris codes need more jointly valid bits than this"},
                           {"max-attempts", "N", "failures in a row before a lockout; 0 for none"},
                           {"max-queries", "N", "logins for one id in an hour; 0 for no limit"}},
                          chosen_params),
      argument<Claim>({id_option},
                      [](const Invocation& running) { return Claim{claimed_id(running.call)}; }),
      argument<RequiredClaim>(
          {id_option},
          [](const Invocation& running) { return RequiredClaim{required_id(running.call)}; }),
      argument<Ids>({}, named_people),
      only_alone(argument<Lifetime>({lifetime_option}, chosen_lifetime)),
      only_alone(argument<Awaited>({probe_option}, awaited_probe)),
      argument<identification::SplitOrder>(
          {{"shards", "N", "how many shards to make (default: as many as last time)"},
           {"new-passphrase-file", "FILE", "protect the shards' keys with this passphrase"},
           protect_option,
           no_passphrase_option},
          split_order)};
}

}  // namespace fetool
