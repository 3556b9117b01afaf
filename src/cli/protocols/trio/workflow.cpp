#include "cli/protocols/trio/workflow.hpp"

#include "cli/protocols/arguments.hpp"
#include "cli/protocols/commands.hpp"
#include "cli/protocols/sample_options.hpp"
#include "cli/protocols/samples.hpp"
#include "core/base/text.hpp"
#include "core/protocols/trio/protocol.hpp"
#include "core/protocols/trio/repair.hpp"
#include "core/protocols/trio/server.hpp"

namespace fetool::trio {
namespace {

// They share a pass over the gallery, which must end within a route's patience.
std::size_t probes_at_once(Site& site) {
  const Settings& settings = site.common<Settings>();
  return std::min<std::size_t>(settings.most_probes(), settings.encoding.kind().is_iris() ? 4 : 16);
}

std::optional<std::size_t> chosen_server(Invocation& running) {
  const auto name =
      running.call.options.choice("server", {server_roles.begin(), server_roles.end()});
  return name ? server_of(*name) : server_to_repair(running.site);
}

ArgumentList arguments() {
  ArgumentList all = sample_arguments({.takes_eyes = true, .probes_at_once = probes_at_once});
  all.push_back(argument<Fingerprint>(
      {{"fingerprint", "HEX", "of the request, as the operator who made it has told you"}},
      [](const Invocation& running) {
        if (running.site.together()) {
          return Fingerprint{};
        }
        // A damaged part comes here too, and needs no fingerprint.
        running.call.inputs.front().file_of_any_setup(running.call.command.takes);
        return Fingerprint{*running.call.options.require("fingerprint").text("fingerprint")};
      }));
  return all;
}

void repair_whole_folder(Call& call) {
  const ArgumentList all = arguments();
  Invocation running(call, all);
  const std::optional<std::size_t> server = chosen_server(running);
  if (!server) {
    call.console.note("the three servers are in step; --server names one to rebuild regardless");
    return;
  }
  const std::string_view role = server_roles.at(*server);
  if (!running.site.has(role)) {
    call.keys.emplace_back(Source::open(recreate_server(running.site, *server)));
  }
  running.run(repair_steps(*server));
  if (!running.site.party<Server>(role).has_keys()) {
    running.run(*std::ranges::find(protocol().exchanges, "gallery rekey", &Exchange::name));
  }
}

}  // namespace

Workflow workflow() {
  Workflow made = with_protocol(
      {.name = "trio",
       .summary = "1:N search of faces or irises on three servers, which check the gate's probes",
       .example = "--length 512 --threshold 0.6",
       .setup_options =
           sample_options() +
           OptionSpecs{{"min-norm", "X", "for euclidean, the shortest embedding (default: 0)"}},
       .choose_params = choose_params,
       .describe = describe,
       .listed = {{{"length", "512"}, {"threshold", "0.6"}},
                  {{"length", "1024"}, {"metric", "hamming"}, {"threshold", "0.3"}},
                  {{"layout", "open-iris"}}},
       .bench = bench},
      protocol(), arguments());
  made.commands.push_back(
      {everyone,
       "gallery repair",
       nothing,
       nothing,
       {{"server", "NAME", "the server to rebuild (default: one that is lost or out of step)"}},
       repair_whole_folder});
  return made;
}

}  // namespace fetool::trio
