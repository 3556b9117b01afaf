#include "cli/protocols/reports.hpp"

#include <algorithm>

#include "cli/commands/results.hpp"
#include "cli/protocols/party_stores.hpp"
#include "cli/protocols/tokens.hpp"
#include "core/base/text.hpp"
#include "core/protocol/login/server.hpp"
#include "core/protocol/tuning.hpp"
#include "core/protocols/monchi/dealer.hpp"
#include "core/protocols/monchi/holder.hpp"
#include "core/protocols/monchi/server.hpp"
#include "core/protocols/trio/repair.hpp"

namespace fetool {
namespace {

std::string searches_text(std::int64_t count) {
  return fmt::format("{} search{}", count, count == 1 ? "" : "es");
}

void show(Invocation& running, const Verdicts& verdicts) {
  for (const Verdict& verdict : verdicts.each) {
    write_verdict(running.call, running.probes_decided++, verdict);
  }
  if (verdicts.stopped_by) {
    std::rethrow_exception(verdicts.stopped_by);
  }
}

void show(Invocation& running, const Enrolled& enrolled) {
  running.call.console.note("enrolled " + count_of(enrolled.count, enrolled.noun));
}

// Several servers each give theirs, which are the same.
void show(Invocation& running, const Tuned& tuned) {
  Call& call = running.call;
  if (std::exchange(running.has_shown_params, true)) {
    return;
  }
  Json values = Json::object();
  std::vector<std::string> words;
  for (const std::string_view param : tunable_params) {
    if (tuned.params.contains(param)) {
      std::string option(param);
      std::ranges::replace(option, '_', '-');
      values[param] = tuned.params.at(param);
      words.push_back(option + ' ' + json_line(values[param]));
    }
  }
  write_line(call, join(words, "\t"), values);
  Setup setup = call.setup();
  setup.params = tuned.params;
  const Description now = tuned.has_changed ? call.workflow.describe(setup) : Description();
  for (const std::string& note : now.notes) {
    call.console.note(note);
  }
  for (const std::string& warning : now.warnings) {
    call.console.warn(warning);
  }
}

void show(Invocation& running, const IdList& list) {
  for (const std::string& id : list.ids) {
    write_line(running.call, id, {{"id", id}});
  }
}

void show(Invocation& running, const Checked& checked) {
  Json line{{"ok", true}, {"enrolled", checked.enrolled}};
  line.update(checked.facts);
  write_line(running.call,
             fmt::format("ok: {} enrolled{}{}", checked.enrolled,
                         checked.shard.empty() ? "" : " in ", checked.shard),
             line);
  if (running.site.together() && is_login(running.site.protocol()) &&
      running.tokens().missing() > 0) {
    running.call.console.warn(fmt::format("{} lacks the tokens of {}, who must bring their own",
                                          running.tokens().place(), running.tokens().missing()));
  }
}

void show(Invocation& running, const login::Forgotten& forgotten) {
  for (const store::Person& person : forgotten.people) {
    if (running.site.together()) {
      running.tokens().erase(person);
    }
  }
}

void show(Invocation& running, const identification::Removed& removed) {
  running.call.console.note(fmt::format(
      "removed {}{}",
      removed.people == removed.templates
          ? count_of(removed.templates, "template")
          : fmt::format("{} {}, with {} templates", removed.people,
                        removed.people == 1 ? "person" : "people", removed.templates),
      removed.dead_positions == 0
          ? ""
          : fmt::format("; the gallery keeps the ciphertext of {} until `fetool gallery rekey`",
                        count_of(removed.dead_positions, "dead position"))));
}

void show(Invocation& running, const identification::Rekeyed& rekeyed) {
  running.call.console.note("re-keyed " + count_of(rekeyed.templates, "template") +
                            "; earlier backups are now useless, so back up again");
  if (running.call.command.uses_routes) {
    running.call.console.note(
        fmt::format("devices with a route fetch the new key themselves; give any other {}",
                    rekeyed.update_path));
    return;
  }
  for (const std::string& device : rekeyed.devices_left) {
    running.call.console.warn(
        fmt::format("{} needs the new key: run `fetool gallery rekey {}` with its -k", device,
                    rekeyed.update_path));
  }
}

void show(Invocation& running, const identification::Split& split) {
  running.call.console.note(fmt::format("wrote {} with {} in {}", count_of(split.shards, "shard"),
                                        count_of(split.templates, "template"),
                                        running.call.request.output.value()));
  if (split.empty_shards > 0) {
    running.call.console.warn(fmt::format("{} got no block, and must be searched all the same",
                                          count_of(split.empty_shards, "shard")));
  }
}

void show(Invocation& running, const monchi::Dealt& dealt) {
  running.call.console.note(fmt::format(
      "dealt keys for {} of a gallery of {}{}", searches_text(dealt.searches),
      count_of(dealt.templates, "template"),
      dealt.went_by_capacity
          ? ", the capacity; a larger one gets fewer searches, unless --gallery-size gives its size"
          : ""));
}

void show(Invocation& running, const monchi::HolderStock& stock) {
  running.call.console.note(fmt::format("{}{} has {}",
                                        stock.had_pool ? "this pool was taken before; " : "",
                                        stock.holder, count_of(stock.keys, "one-time key")));
}

void show(Invocation& running, const monchi::ServerStock& stock) {
  running.call.console.note(fmt::format(
      "the server has {}{}", count_of(stock.keys, "one-time key"),
      stock.templates == 0 ? ", and each search will take one for each template"
                           : fmt::format(", which is {} of its {}", searches_text(stock.searches),
                                         count_of(stock.templates, "template"))));
  for (const auto& [pool, dealt_for, covers] : stock.shortfalls) {
    running.call.console.warn(fmt::format(
        "{}: was dealt for {} of a smaller gallery, and covers {}; deal with --gallery-size {}",
        pool, searches_text(dealt_for), covers, stock.templates));
  }
}

void show(Invocation& running, const trio::Fingerprint& fingerprint) {
  running.call.console.tell(fmt::format(
      "the other two operators need --fingerprint {}; tell it to each yourself", fingerprint.hex));
}

void show(Invocation& running, const trio::Repaired& repaired) {
  running.call.console.note(fmt::format("{} now has the gallery of the other two, with {} enrolled",
                                        repaired.server, repaired.people));
  if (repaired.lacks_keys && !running.site.together()) {
    running.call.console.warn("it has no keys until `fetool gallery rekey`");
  }
}

template <class... Results>
bool show_any(Invocation& running, const std::any& result) {
  const auto try_as = [&]<class Result>(const Result* typed) {
    if (typed != nullptr) {
      show(running, *typed);
    }
    return typed != nullptr;
  };
  return (try_as(std::any_cast<Results>(&result)) || ...);
}

}  // namespace

void report(Invocation& running, const std::any& result) {
  if (!show_any<Verdicts, Enrolled, Tuned, IdList, Checked, login::Forgotten,
                identification::Removed, identification::Rekeyed, identification::Split,
                monchi::Dealt, monchi::HolderStock, monchi::ServerStock, trio::Repaired,
                trio::Fingerprint>(running, result)) {
    throw std::logic_error(fmt::format("nothing shows a step's {}", result.type().name()));
  }
}

bool is_printed(std::type_index result) {
  return result == typeid(Verdicts) || result == typeid(IdList) || result == typeid(Checked) ||
         result == typeid(Tuned);
}

}  // namespace fetool
