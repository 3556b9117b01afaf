#include "cli/commands/dispatch.hpp"

#include <algorithm>

#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands/call.hpp"
#include "cli/commands/key_search.hpp"
#include "cli/commands/registry.hpp"
#include "core/base/text.hpp"
#include "core/protocol/party.hpp"
#include "core/store/key_state.hpp"
#include "core/store/routes.hpp"

namespace fetool {
namespace {

struct Candidate {
  const Workflow* workflow;
  const Command* command;
};

bool takes_files(const Command& command) {
  return command.takes != nothing && command.takes != operands;
}

bool plays(const FileReader& key, const Command& command, bool whole_folder) {
  return command.party == everyone ? whole_folder && key.header().kind == "party-key"
                                   : command.party == party_of(key.header());
}

[[noreturn]] void explain_wrong_key(const Request& request, const FoundKeys& found) {
  if (found.unreadable) {
    std::rethrow_exception(found.unreadable);
  }
  if (found.keys.empty()) {
    throw bad_input("{}: holds no keys", request.key_paths.front())
        .with_hint("`fetool setup` makes them");
  }
  const FileReader& key = found.keys.front();
  const Workflow& workflow = workflow_of(key.header(), key.name());
  const auto describe = [&](std::string_view party) {
    return workflow.find_kind(party) != nullptr ? describe_kind(party)
                                                : fmt::format("the {}'s folder", party);
  };
  std::vector<std::string> wanted;
  std::string hint;
  for (const Command& command : workflow.commands) {
    const std::string party =
        command.party == everyone ? "the whole folder" : describe(command.party);
    if (command.verb != request.verb) {
      continue;
    }
    if (command.uses_routes && command.party == party_of(key.header()) && found.keys.size() == 1) {
      hint = "or give it a route to the server, with `fetool route add`";
    } else if (!command.uses_routes && std::ranges::count(wanted, party) == 0) {
      wanted.push_back(party);
    }
  }
  if (wanted.empty()) {
    throw bad_input("{}: belongs to {}, which has no `{}`", key.name(), workflow.name,
                    request.verb);
  }
  if (found.keys.size() > 1) {
    throw bad_input("{}: {} needs {}, and there is none here", request.key_paths.front(),
                    request.verb, join(wanted, " or "));
  }
  throw bad_input("{}: is {}, and {} needs {}", request.key_paths.front(),
                  describe(party_of(key.header())), request.verb, join(wanted, " or "))
      .with_hint(hint);
}

bool is_routed(const Request& request, const FileReader& key, const Command& command) {
  if ((request.output && command.makes == nothing) || !key.source().path()) {
    return false;
  }
  const auto database = store_beside(key);
  return database && !store::Routes(*database).list().empty();
}

// The commands that these keys can run, with those that run a whole exchange first.
std::vector<Candidate> find_candidates(const Request& request, const FoundKeys& found) {
  std::vector<Candidate> candidates;
  for (const FileReader& key : found.keys) {
    const Workflow& workflow = workflow_of(key.header(), key.name());
    for (const Command& command : workflow.commands) {
      if (command.verb == request.verb && plays(key, command, found.whole_folder) &&
          (command.condition == nullptr || command.condition(key.header().setup.params)) &&
          (!command.uses_routes || (!found.whole_folder && is_routed(request, key, command)))) {
        candidates.push_back({&workflow, &command});
      }
    }
  }
  if (candidates.empty()) {
    explain_wrong_key(request, found);
  }
  std::ranges::stable_partition(candidates, [](auto one) {
    return one.command->party == everyone || one.command->uses_routes;
  });
  return candidates;
}

std::vector<std::string> input_paths(const Request& request,
                                     const std::vector<Candidate>& commands) {
  const auto reads = [](const Candidate& one) { return takes_files(*one.command); };
  if (request.operands.empty()) {
    return std::ranges::all_of(commands, reads) ? std::vector<std::string>{"-"} : request.operands;
  }
  if (request.verb == "decrypt") {
    return with_folders_opened(request.operands);
  }
  return std::ranges::any_of(commands, reads) ? request.operands : std::vector<std::string>();
}

// Where none fits, the first that reads files will say what is wrong with its input.
Candidate choose_by_input(const std::vector<Candidate>& commands, Inputs& inputs) {
  const auto exact = std::ranges::find_if(commands, [&](const Candidate& one) {
    return inputs.empty() ? !takes_files(*one.command)
                          : one.command->takes == inputs.front().kind();
  });
  return exact != commands.end()
             ? *exact
             : *std::ranges::find_if(commands, [](auto one) { return takes_files(*one.command); });
}

void refuse_options_of_other_commands(const Request& request, const Workflow& workflow,
                                      const Command& command) {
  const auto takes = [](const Command& one, const std::string& option) {
    return std::ranges::count(one.options, option, &OptionSpec::name) > 0;
  };
  for (const std::string& name : request.options.names()) {
    for (const Command& other : workflow.commands) {
      if (!takes(command, name) && other.verb == command.verb && other.party != everyone &&
          !other.uses_routes && other.party != command.party && takes(other, name)) {
        throw usage_error("--{} belongs on the {}'s step", name, other.party);
      }
    }
  }
  refuse_other_options(request.options, command.options,
                       fmt::format("`{}` with these {} keys", request.verb, workflow.name));
}

void open_output(Call& call) {
  const Request& request = call.request;
  if (call.command.makes == nothing && request.output) {
    throw usage_error("{} writes nothing here, so -o does not apply", request.verb);
  }
  if (call.command.makes == nothing || call.command.makes == new_folder) {
    return;
  }
  const FileKind* kind = call.workflow.find_kind(call.command.makes);
  OutputPolicy policy = plain_output_policy(request.output.value_or("-"), request.force);
  if (kind != nullptr) {
    policy.secret = kind->secret;
    policy.replace = policy.replace && (request.force || kind->use == FileKind::message);
  }
  // Another client may be about to put its only ciphertext under the same name.
  if (request.options.has("label") && !request.force && request.output) {
    policy.replace = policy.replace && access(request.output->c_str(), F_OK) == 0;
  }
  call.open_output(policy);
  if (kind != nullptr && call.output().is_terminal()) {
    throw usage_error("{} is binary, and will not be written to a terminal",
                      describe_kind(kind->name))
        .with_hint("use -o FILE or a pipe");
  }
}

std::optional<std::pair<dev_t, ino_t>> identity_of(const std::string& path, int standard) {
  struct stat status{};
  const int failed = path == "-" ? fstat(standard, &status) : stat(path.c_str(), &status);
  if (failed != 0 || !S_ISREG(status.st_mode)) {
    return std::nullopt;
  }
  return std::pair(status.st_dev, status.st_ino);
}

}  // namespace

OptionSpecs options_of_verb(std::string_view verb) {
  OptionSpecs specs;
  for (const Workflow& workflow : all_workflows()) {
    for (const Command& command : workflow.commands) {
      if (command.verb == verb) {
        add_unlisted(specs, command.options);
      }
    }
  }
  return specs;
}

OptionSpecs all_setup_options() {
  OptionSpecs specs;
  for (const Workflow& workflow : all_workflows()) {
    add_unlisted(specs, workflow.setup_options);
  }
  return specs;
}

void refuse_other_options(const Options& given, const OptionSpecs& accepted,
                          std::string_view what) {
  for (const std::string& name : given.names()) {
    if (std::ranges::count(accepted, name, &OptionSpec::name) == 0) {
      throw usage_error("--{} does not apply to {}", name, what);
    }
  }
}

void check_file_roles(const Request& request, const OptionSpecs& specs,
                      std::vector<std::string> inputs) {
  std::vector<std::string> outputs{request.output.value_or("-")};
  for (const OptionSpec& spec : specs) {
    const auto path = request.options.text(spec.name);
    if (path && spec.value_name.ends_with("FILE")) {
      (spec.value_name == "OUTFILE" ? outputs : inputs).push_back(*path);
    }
  }
  if (request.passphrase_file) {
    inputs.push_back(*request.passphrase_file);
  }
  if (std::ranges::count(inputs, "-") > 1) {
    throw usage_error("standard input cannot be read twice")
        .with_hint("name a file, or use <(...)");
  }
  for (const std::string& output : outputs) {
    const auto written = identity_of(output, STDOUT_FILENO);
    for (const std::string& input : inputs) {
      if (written && identity_of(input, STDIN_FILENO) == written) {
        throw usage_error("{}: is both an input and the output", output == "-" ? input : output);
      }
    }
  }
}

OutputPolicy plain_output_policy(const std::string& path, bool force) {
  return {.replace = force || !is_irreplaceable(path)};
}

int run_step(const Request& request, Console& console) {
  if (request.key_paths.empty()) {
    throw usage_error("{} needs -k, with a key file or the folder that setup wrote", request.verb);
  }
  FoundKeys found = find_keys_for(request.verb, request.key_paths);
  const std::vector<Candidate> candidates = find_candidates(request, found);

  const std::vector<std::string> paths = input_paths(request, candidates);
  std::vector<std::string> read_files = paths;
  for (const FileReader& key : found.keys) {
    read_files.push_back(key.name() == "standard input" ? "-" : key.name());
    read_files.push_back(store::KeyState::path_for(key.name()));
    read_files.push_back(folder_of(key.name()) / party_database_name);
  }
  check_file_roles(request, options_of_verb(request.verb), std::move(read_files));
  if (std::ranges::count(paths, "-") > 0 && isatty(STDIN_FILENO) != 0) {
    console.note("reading standard input; end it with Ctrl-D");
  }
  Inputs inputs(paths);

  const auto [workflow, command] = choose_by_input(candidates, inputs);
  refuse_options_of_other_commands(request, *workflow, *command);
  if (command->takes == nothing && !request.operands.empty()) {
    throw usage_error("{} takes no input here, but was given {}", request.verb,
                      in_quotes(request.operands.front()));
  }
  std::deque<FileReader> keys;
  for (FileReader& key : found.keys) {
    if (plays(key, *command, found.whole_folder)) {
      keys.push_back(std::move(key));
    } else if (!key.source().path() || std::ranges::count(request.key_paths, key.name()) > 0) {
      key.expect(command->party, key.header().setup);
    }
  }
  Call call(request, console, *workflow, *command, std::move(keys), std::move(inputs));
  if (command->check_first != nullptr) {
    command->check_first(call);
  }
  open_output(call);
  command->run(call);
  call.commit_output();
  return call.exit_status;
}

}  // namespace fetool
