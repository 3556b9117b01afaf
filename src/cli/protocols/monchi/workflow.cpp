#include "cli/protocols/monchi/workflow.hpp"

#include "cli/protocols/arguments.hpp"
#include "cli/protocols/commands.hpp"
#include "cli/protocols/embeddings.hpp"
#include "cli/protocols/monchi/settings.hpp"
#include "core/protocols/monchi/dealer.hpp"
#include "core/protocols/monchi/protocol.hpp"

namespace fetool::monchi {
namespace {

EmbeddingTask embedding_task(Site& site) {
  const Scheme& scheme = site.common<Scheme>();
  return {scheme.settings.encoding, scheme.settings.encoding.length, scheme.probes_in_a_pass()};
}

DealOrder deal_order(const Invocation& running) {
  const Options& options = running.call.options;
  return {*options.require("searches").integer("searches", 1, most_keys_dealt),
          options.integer("gallery-size", 1, most_keys_dealt),
          options.integer("first-key", 0, most_key_number - 1)};
}

}  // namespace

Workflow workflow() {
  const auto listed = [](const char* capacity, const char* preset) {
    return Options{
        {"length", "512"}, {"threshold", "0.6"}, {"capacity", capacity}, {"params", preset}};
  };
  ArgumentList arguments = embedding_arguments(embedding_task);
  arguments.push_back(argument<DealOrder>(
      {{"searches", "N", "make one-time keys for this many probes"},
       {"gallery-size", "N",
        "the templates that each is compared with (default: the capacity, or with the whole folder "
        "the gallery if it is larger)"},
       {"first-key", "N", "number the keys from here (default: after the last pool)"}},
      deal_order));
  return with_protocol(
      {.name = "monchi",
       .summary = "1:N face identification that reveals only the decision, with two key holders",
       .example = "--length 512 --threshold 0.6",
       .setup_options = setup_options(),
       .plan = plan,
       .describe = describe,
       .listed = {listed("1000", "standard"), listed("1000000", "standard"),
                  listed("1000", "high")},
       .bench = bench},
      protocol(), std::move(arguments));
}

}  // namespace fetool::monchi
