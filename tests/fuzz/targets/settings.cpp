// The options of `setup`, for the workflow that --scheme names. The file is what --params names,
// or with --stored, the parameters in a key's header.

#include <algorithm>

#include "cli/commands/presets.hpp"
#include "cli/commands/registry.hpp"
#include "core/base/error.hpp"
#include "targets/harness.hpp"

namespace fetool::fuzz {
namespace {

Json planned_params(const Workflow& workflow, const Case& input) {
  const Carrier file(Carrier::Kind::file, input.file);
  Options options;
  for (const OptionSpec& spec : workflow.setup_options) {
    // As typed, --params and --like would have the system open whatever they name.
    if (const auto value = input.options.text(spec.name)) {
      const bool is_path = spec.name == params_option.name || spec.value_name == "FILE";
      options.set(std::string(spec.name), is_path ? file.path() : *value);
    }
  }
  return workflow.choose_params(options);
}

bool run_settings(const Case& input) {
  const Workflow* const workflow = find_workflow(input.options.text("scheme").value_or(""));
  if (workflow == nullptr) {
    return false;
  }
  const bool is_stored = input.options.has("stored");
  std::optional<Setup> setup;
  Description description;
  try {
    setup = {std::string(workflow->name), std::string(32, '0'),
             is_stored ? parse_json_object(input.file) : planned_params(*workflow, input)};
    const Json reread = parse_json_object(json_line(setup->params));
    require(reread == setup->params, "parameters come back from a header as they were");
    description = workflow->describe(*setup);
  } catch (const Error& error) {
    const std::string message = error.what();
    require(is_stored || !setup, "what setup planned is valid: " + message);
    require(
        error.failure() == Failure::bad_input || (error.failure() == Failure::usage && !is_stored),
        "an error is bad input, or blames an option: " + message);
    return false;
  }
  require(description.facts.at("security_bits") >= 128 || !description.warnings.empty(),
          "weak parameters come with a warning");
  for (const Json& fact : description.facts) {
    require(json_line(fact) != "null", "every fact is finite");
  }
  for (const Json& size : description.sizes) {
    require(size > 0 && size < (std::int64_t{1} << 62), "no size has wrapped round");
  }
  return true;
}

std::vector<std::string> settings_seeds() {
  const auto preset = [](std::string_view scheme, const std::string& name) {
    return " --params\n" + json_line(load_params(scheme, name));
  };
  const std::string task = " --length=4 --bound-x=2.5 --bound-y=10 --precision=0.5";
  const std::string logins = " --max-attempts=3 --challenge-seconds=60";
  std::vector<std::string> seeds{
      "--scheme=rlwe" + task,
      "--scheme=rlwe" + preset("rlwe", "low"),
      "--scheme=paillier --clients=2" + task + preset("paillier", "2048"),
      "--scheme=function-hiding" + task + preset("function-hiding", "bn254-fentec"),
      "--scheme=quadratic" + task,
      "--scheme=rlwe --like\nid,age,income\nann,34,52000.5\nbob,61,18000\n",
      "--scheme=sum --clients=3 --min-clients=2 --length=4 --bound-x=2.5 --precision=0.5",
      "--scheme=multi-client --clients=3" + task,
      "--scheme=iris --layout=2x16x2 --threshold=0.3 --shifts=2 --min-bits=8" + logins,
      "--scheme=iris-keyserver" + preset("rlwe", "biometric-standard"),
      "--scheme=shade --layout=2x16x2 --threshold=0.3 --shifts=2 --min-bits=8 --max-queries=9",
      "--scheme=shade --length=3 --threshold=0.6 --metric=euclidean --max-norm=2 --scale=500",
      "--scheme=ltp --threshold=7000 --max-queries=9" + logins + preset("ltp", "2048"),
      "--scheme=monchi --length=8 --threshold=0.5 --packing=matrix" + preset("monchi", "standard"),
      "--scheme=trio --length=3 --threshold=0.6 --metric=euclidean --max-norm=2",
      "--scheme=trio --layout=2x8x2 --threshold=0.3 --shifts=1 --min-bits=8",
      "--scheme=monchi --length=3 --threshold=0.6 --metric=euclidean --max-norm=2 --scale=500",
      "--scheme=grote --length=8 --threshold=0.5 --capacity=10 --message-seconds=60",
      "--scheme=grote --length=8 --threshold=0.9 --capacity=10 --pooling=power"};
  for (std::size_t index = 0, planned = seeds.size(); index < planned; ++index) {
    const Case input(seeds[index]);
    const Workflow& workflow = workflow_named(*input.options.text("scheme"));
    seeds.push_back(fmt::format("--scheme={} --stored\n{}", workflow.name,
                                json_line(planned_params(workflow, input))));
  }
  return seeds;
}

}  // namespace

Target settings_target() {
  return {"settings", run_settings, settings_seeds};
}

}  // namespace fetool::fuzz
