#include "cli/protocols/monchi/workflow.hpp"

#include "cli/commands/results.hpp"
#include "cli/protocols/arguments.hpp"
#include "cli/protocols/commands.hpp"
#include "cli/protocols/monchi/settings.hpp"
#include "cli/protocols/samples.hpp"
#include "core/protocols/monchi/dealer.hpp"
#include "core/protocols/monchi/epochs.hpp"
#include "core/protocols/monchi/protocol.hpp"
#include "core/protocols/monchi/settings.hpp"
#include "core/store/dealer.hpp"

namespace fetool::monchi {
namespace {

std::size_t probes_at_once(Site& site) {
  return site.common<Scheme>().probes_in_a_pass();
}

void check_rounding(Site& site, const Sample& sample) {
  const Encoding& encoding = site.common<Scheme>().settings.encoding;
  if (encoding.rounding == embedding::Rounding::nearest) {
    encoding.check_rounding(sample.values,
                            encoding.quantise(sample.values, embedding::Side::probe));
  }
}

DealOrder deal_order(const Invocation& running) {
  const Options& options = running.call.options;
  const auto epochs = epochs_from_text(options.text("epoch").value_or(""));
  if (!epochs) {
    throw usage_error(
        "--epoch takes what `fetool restore` printed for a holder, or both holders' with a comma "
        "between");
  }
  return {*options.require("searches").integer("searches", 1, most_keys_dealt),
          options.integer("gallery-size", 1, most_keys_dealt),
          options.integer("first-key", 0, most_key_number - 1), *epochs};
}

void run_budget(Call& call) {
  Site site(protocol(), call.keys, call.passphrase, false);
  auto& dealer = site.party<Dealer>("dealer");
  store::Transaction transaction(dealer.database());
  const store::Dealer counts(dealer.database());
  if (call.options.has("searches") || call.options.has("gallery-size")) {
    const auto capacity = static_cast<std::int64_t>(site.params(settings_from_json).capacity);
    counts.set_budget(*call.options.require("searches").integer("searches", 0, most_comparisons) *
                      call.options.integer("gallery-size", 1, most_keys_dealt).value_or(capacity));
  }
  const std::int64_t keys = dealer.budget();
  const std::int64_t dealt = counts.refilled_in_a_day();
  transaction.commit();
  write_line(call,
             fmt::format("the server may have {} one-time keys a day, and has had {}", keys, dealt),
             {{"daily_keys", keys}, {"dealt", dealt}});
}

}  // namespace

Workflow workflow() {
  const auto listed = [](const char* capacity, const char* preset) {
    return Options{
        {"length", "512"}, {"threshold", "0.6"}, {"capacity", capacity}, {"params", preset}};
  };
  ArgumentList arguments = sample_arguments({false, probes_at_once, check_rounding});
  arguments.push_back(argument<DealOrder>(
      {{"searches", "N", "make one-time keys for this many probes"},
       {"gallery-size", "N",
        "the templates that each is compared with (default: the capacity, or with the whole folder "
        "the gallery if it is larger)"},
       {"first-key", "N", "number the keys from here (default: after the last pool)"},
       {"epoch", "EPOCHS", "those of holders that have been restored; later pools name them too"}},
      deal_order));
  Workflow made = with_protocol(
      {.name = "monchi",
       .summary = "1:N face search with two key holders and a dealer; it trusts the gate",
       .example = "--length 512 --threshold 0.6",
       .setup_options = setup_options(),
       .choose_params = choose_params,
       .describe = describe,
       .listed = {listed("1000", "standard"), listed("1000000", "standard"),
                  listed("1000", "high")},
       .bench = bench},
      protocol(), std::move(arguments));
  made.commands.push_back(
      {"dealer",
       "budget",
       nothing,
       results,
       {{"searches", "N", "deal for this many probes a day at the server's request; 0 for none"},
        {"gallery-size", "N", "the templates that each is compared with (default: the capacity)"}},
       run_budget});
  return made;
}

}  // namespace fetool::monchi
