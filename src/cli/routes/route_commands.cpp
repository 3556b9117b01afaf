#include "cli/routes/route_commands.hpp"

#include <algorithm>

#include "cli/commands/results.hpp"
#include "cli/routes/serve.hpp"
#include "core/base/text.hpp"
#include "core/protocol/routes/router.hpp"

namespace fetool {
namespace {

// The one party that -k names.
struct Owner {
  explicit Owner(Call& call)
      : site(*call.workflow.protocol, call.keys, call.passphrase, false),
        party(site.party(party_of(call.key().header()))),
        routes(party.database()),
        needed(routes::needed_routes(site.protocol(), party.role())) {}

  Site site;
  Party& party;
  store::Routes routes;
  std::vector<std::string_view> needed;
};

void add_route(Call& call) {
  const std::vector<std::string>& words = call.request.operands;
  const auto socket = call.options.text("socket");
  if (words.empty() || socket.has_value() == (words.size() > 1)) {
    throw usage_error("route add takes a party, and then --socket PATH or -- COMMAND...");
  }
  const Owner owner(call);
  if (owner.needed.empty()) {
    throw usage_error("the {} calls no other party, and needs no route", owner.party.role());
  }
  if (std::ranges::count(owner.needed, words[0]) == 0) {
    throw usage_error("the {} has no use for a route to {}", owner.party.role(),
                      in_quotes(words[0]))
        .with_hint(suggest(words[0], {owner.needed.begin(), owner.needed.end()}));
  }
  if (words.size() == 2 && words[1].find(' ') != std::string::npos &&
      !std::filesystem::exists(words[1])) {
    throw usage_error("{} is one word, and no shell will split it", in_quotes(words[1]))
        .with_hint("leave out the quotes");
  }
  owner.routes.set({words[0],
                    socket ? std::filesystem::absolute(*socket).string() : "",
                    {words.begin() + 1, words.end()}});
  call.console.note(fmt::format("{} now has a route to {}", owner.party.name(), words[0]));
}

void list_routes(Call& call) {
  const Owner owner(call);
  for (const std::string_view peer : owner.needed) {
    const store::Route route = owner.routes.find(peer).value_or(store::Route());
    Json line{{"peer", peer}, {"kind", "missing"}};
    std::string where;
    if (!route.socket.empty()) {
      line.update({{"kind", "socket"}, {"socket", route.socket}});
      where = route.socket;
    } else if (!route.command.empty()) {
      line.update({{"kind", "command"}, {"command", route.command}});
      where = join(route.command, " ");
    }
    write_line(
        call,
        fmt::format("{}\t{}\t{}", peer, line["kind"].get<std::string>(), escape_unprintable(where)),
        line);
  }
}

void remove_route(Call& call) {
  if (call.request.operands.size() != 1) {
    throw usage_error("route remove takes the name of one party");
  }
  if (const std::string& peer = call.request.operands[0]; !Owner(call).routes.remove(peer)) {
    throw bad_input("there is no route to {}", in_quotes(peer))
        .with_hint("`fetool route list` shows them");
  }
}

void refuse_whole_folder(Call& call) {
  throw usage_error("{}: is the whole folder, and `{}` is for one party",
                    call.request.key_paths.front(), call.command.verb)
      .with_hint("give -k that party's folder");
}

}  // namespace

void add_route_commands(Workflow& workflow) {
  const OptionSpecs adding{
      {"socket", "PATH", "the socket at which that party's `fetool serve` listens"}};
  const OptionSpecs serving{
      {"socket", "PATH", "listen here, and stay up, in place of standard input"}};
  const auto add_for = [&](std::string_view party, bool serves) {
    const auto or_refusal = [&](void (*run)(Call&)) {
      return party == everyone ? refuse_whole_folder : run;
    };
    workflow.commands.insert(
        workflow.commands.end(),
        {{party, "route add", operands, nothing, adding, or_refusal(add_route)},
         {party, "route list", nothing, results, {}, or_refusal(list_routes)},
         {party, "route remove", operands, nothing, {}, or_refusal(remove_route)}});
    if (serves) {
      workflow.commands.push_back({party, "serve", nothing, nothing, serving, or_refusal(serve)});
    }
  };
  add_for(everyone, true);
  const std::string_view hub = workflow.protocol->hub();
  const auto called = routes::needed_routes(*workflow.protocol, hub);
  for (const Role& role : workflow.protocol->roles) {
    if (role.kind != Role::shard) {
      add_for(role.name, role.name == hub || std::ranges::count(called, role.name) > 0);
    }
  }
}

}  // namespace fetool
