#include <algorithm>

#include "cli/commands/call.hpp"
#include "cli/commands/dispatch.hpp"
#include "cli/commands/key_search.hpp"
#include "cli/commands/registry.hpp"
#include "cli/input/vector_reader.hpp"
#include "cli/leftovers.hpp"
#include "cli/print.hpp"
#include "cli/verb.hpp"
#include "core/base/text.hpp"
#include "core/format/setup_folder.hpp"
#include "core/protocol/party.hpp"
#include "core/store/head_count.hpp"

namespace fetool::cli {
namespace {

OptionSpecs options_of_any_setup() {
  return {{"dry-run", "", "print the security and file sizes, and write nothing"}, protect_option};
}

std::string list_schemes() {
  Table rows;
  for (const Workflow& workflow : all_workflows()) {
    std::vector<std::string> names;
    for (const OptionSpec& spec : workflow.setup_options) {
      if (std::ranges::count(input::reading_options(), spec.name, &OptionSpec::name) == 0) {
        names.push_back(fmt::format("--{}", spec.name));
      }
    }
    rows.push_back({fmt::format("  {}", workflow.name), std::string(workflow.summary)});
    rows.push_back({"", fmt::format("  for example: {}", workflow.example)});
    rows.push_back({"", "  takes: " + join(names, " ")});
  }
  return "Schemes:\n" + format_table(rows) +
         "\nDefaults differ between schemes. `fetool setup SCHEME --help` gives one scheme's.\n";
}

std::int64_t people_enrolled(const std::filesystem::path& party) {
  try {
    const auto database = store_beside(FileReader(Source::open(party / party_key_name)));
    return database ? store::head_count(*database) : 0;
  } catch (const Error&) {
    return 0;  // A damaged setup is a good reason for --force.
  }
}

std::string what_force_destroys(const std::vector<std::filesystem::path>& outdated) {
  bool has_parties = false;
  std::int64_t people = 0;
  for (const std::filesystem::path& entry : outdated) {
    if (std::error_code ignored; std::filesystem::is_directory(entry, ignored)) {
      has_parties = true;
      people = std::max(people, people_enrolled(entry));
    }
  }
  if (!has_parties) {
    return "--force erases these keys, and new keys cannot read the existing ciphertexts";
  }
  const std::string counted =
      fmt::format("the {} enrolled {}", people, people == 1 ? "person" : "people");
  return "--force erases this setup for good, and with it " +
         (people == 0 ? "any enrolled people" : counted);
}

std::vector<std::string> write_setup(const Request& request, Console& console,
                                     const Workflow& workflow, const Setup& setup) {
  settle_around_keys(*request.output);
  const auto outdated = earlier_setup(*request.output);
  if (!outdated.empty() && !request.force) {
    throw already_exists(outdated.front()).with_hint(what_force_destroys(outdated));
  }
  Passphrase passphrase = passphrase_from(request.passphrase_file, console);
  const bool protect = request.passphrase_file || request.options.has(protect_option.name);
  SetupFolder folder(*request.output, workflow.kinds, setup, protect ? &passphrase : nullptr);
  workflow.create(folder);
  folder.commit(outdated, request.force);
  return folder.entries();
}

std::string name_files(const std::vector<std::string>& files) {
  constexpr std::size_t most_named = 8;
  return files.size() <= most_named ? join(files, ", ")
                                    : fmt::format("{}, {} and {} more, up to {}", files[0],
                                                  files[1], files.size() - 2, files.back());
}

// Options are missed one at a time, so the first miss shows a whole command.
Json params_for_setup(const Workflow& workflow, const Options& options) {
  try {
    return workflow.choose_params(options);
  } catch (const Error& error) {
    if (!error.hint().empty() || !std::string_view(error.what()).ends_with(" is required")) {
      throw;
    }
    throw error.with_hint(
        fmt::format("for example: fetool setup {} {} -o FOLDER", workflow.name, workflow.example));
  }
}

int run_setup(const Request& request, Console& console) {
  const auto name = single_operand(request);
  if (!name) {
    throw usage_error("setup needs a scheme").with_hint("`fetool setup --help` lists them");
  }
  const Workflow& workflow = workflow_named(*name);
  refuse_other_options(request.options, workflow.setup_options + options_of_any_setup(),
                       workflow.name);
  const bool dry_run = request.options.has("dry-run");
  if (!request.output && !dry_run) {
    throw usage_error("setup needs -o, with the folder to write");
  }
  const Setup setup = Setup::with_fresh_id(*name, params_for_setup(workflow, request.options));
  const Description description = workflow.describe(setup);
  for (const std::string& warning : description.warnings) {
    console.warn(warning);
  }
  Json report{{"scheme", setup.scheme}};
  report.update(description_to_json(description));
  report["params"] = setup.params;
  if (!dry_run) {
    const std::vector<std::string> files = write_setup(request, console, workflow, setup);
    report.update({{"setup", setup.id}, {"files", files}});
    console.note(fmt::format("wrote {} ({} bits of security)", name_files(files),
                             plain_text(description.facts.at("security_bits"))));
    for (const std::string& note : description.notes) {
      console.note(note);
    }
    if (workflow.protocol != nullptr) {
      console.warn(fmt::format(
          "the whole folder {} holds every party's secrets, so it is as sensitive as the "
          "templates; keep it whole only for trials and CI",
          *request.output));
    }
  }
  if (request.json) {
    print_json(report);
  } else if (dry_run) {
    print(format_table(description_rows(description)));
  }
  return success;
}

}  // namespace

Verb setup_verb() {
  return {.name = "setup",
          .summary = "make the keys of a scheme, in a folder",
          .usage = "SCHEME [OPTIONS] -o FOLDER",
          .example = "fetool setup rlwe --length 784 --bound-x 255 --bound-y 127 -o keys",
          .options = [] { return options_of_any_setup() + all_setup_options(); },
          .run = run_setup,
          .takes_output = true,
          .more_help = list_schemes};
}

}  // namespace fetool::cli
