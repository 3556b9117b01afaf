#include "cli/protocols/iris/workflow.hpp"

#include <algorithm>

#include "cli/input/iris_reader.hpp"
#include "cli/protocols/arguments.hpp"
#include "cli/protocols/commands.hpp"
#include "cli/protocols/enrolment_ids.hpp"
#include "cli/protocols/iris/settings.hpp"
#include "cli/protocols/lookalike_guard.hpp"
#include "cli/protocols/tokens.hpp"
#include "core/base/progress.hpp"
#include "core/base/text.hpp"
#include "core/biometrics/eye_batch.hpp"
#include "core/protocols/iris/client.hpp"
#include "core/protocols/iris/protocol.hpp"
#include "core/protocols/iris/server.hpp"

namespace fetool::iris {
namespace {

constexpr std::size_t longest_encoder = 256;

// Every template of the inputs, each added to any `templates`. `useless` is told of one that has
// too few valid bits ever to match.
std::vector<Eye> read_eyes(Invocation& running, input::TemplateIds* templates,
                           const std::function<void(const std::string& fault)>& useless) {
  const Settings& settings = running.site.common<Scheme>();
  std::vector<Eye> eyes;
  for (Input& file : running.call.inputs) {
    for (auto& bits :
         input::read_iris_templates(file.data(), running.call.options, settings.layout.shape)) {
      if (bits.encoder.size() > longest_encoder || !is_printable(bits.encoder)) {
        throw bad_input("{}: its iris_code_version is not printable text of up to {} bytes",
                        bits.place, longest_encoder);
      }
      if (templates != nullptr) {
        templates->add(bits);
      }
      Eye& eye = eyes.emplace_back(Template(), bits.encoder, bits.place);
      eye.bits = to_template(std::move(bits), settings.layout);
      if (!can_match(eye.bits, settings.min_bits)) {
        useless(fmt::format("{}: has no more than {} valid bits, so it cannot match", eye.place,
                            settings.min_bits));
      }
    }
  }
  return eyes;
}

NewEyes read_newcomers(Invocation& running) {
  input::TemplateIds templates(running.call.options);
  std::vector<Eye> eyes = read_eyes(running, &templates, [&](const std::string& fault) {
    throw bad_input("{}", fault)
        .with_hint(
            fmt::format("capture the eye again; in this layout a mask bit of 1 means {}",
                        running.site.common<Scheme>().layout.mask_marks_noise ? "noisy" : "valid"));
  });
  const Settings& settings = running.site.common<Scheme>();
  std::vector<Template> codes(eyes.size());
  std::ranges::transform(eyes, codes.begin(), &Eye::bits);
  refuse_lookalikes(
      running.call.options,
      count_matching_pairs(codes, {settings.layout.shape, settings.shifts, settings.min_bits,
                                   settings.threshold, settings.full_bits}),
      fmt::format("either these are mostly one eye, or the threshold {} is too large",
                  settings.threshold));
  return {std::move(eyes), enrolment_ids(templates)};
}

// A probe that cannot match is warned of, and fails like any other.
void for_each_eye(Invocation& running, const std::function<void(Argument::Value)>& run) {
  std::vector<Eye> eyes = read_eyes(
      running, nullptr, [&](const std::string& fault) { running.call.console.warn(fault); });
  if (eyes.size() > 1 && !running.runs_whole_exchange()) {
    throw bad_input("{}: holds {}, and a challenge takes one", running.call.inputs.front().name(),
                    count_of(eyes.size(), "template"));
  }
  std::optional<Progress> progress;
  if (eyes.size() > 1) {
    progress.emplace("matching", eyes.size());
  }
  for (Eye& eye : eyes) {
    run(std::make_shared<Eye>(std::move(eye)));
    if (progress) {
      progress->advance();
    }
  }
}

AwaitedChallenge awaited_challenge(const Invocation& running) {
  if (!running.call.options.has(challenge_option.name)) {
    return {};
  }
  return {read_challenge(running.call, Challenge::kind.name)};
}

ArgumentList arguments() {
  ArgumentList all = token_arguments();
  all.push_back(argument<NewEyes>(
      OptionSpecs{id_option, ids_option, lookalikes_option} + input::iris_reading_options(),
      read_newcomers));
  all.back().reads_inputs = true;
  all.push_back({.type = typeid(Eye),
                 .options = [](const Step&, bool) { return input::iris_reading_options(); },
                 .for_each = for_each_eye,
                 .reads_inputs = true});
  all.push_back(only_alone(argument<AwaitedChallenge>({challenge_option}, awaited_challenge)));
  return all;
}

}  // namespace

Workflow workflow() {
  return with_protocol(
      {.name = "iris",
       .summary = "1:1 iris login, where the server never sees a code",
       .example = "--layout open-iris --threshold 0.37",
       .setup_options = setup_options(),
       .choose_params = choose_params,
       .describe = describe,
       .listed = {{{"layout", "daugman"}},
                  {{"layout", "open-iris"}},
                  {{"layout", "iris-mpc"}},
                  {{"layout", "masek"}}},
       .bench = [](const Options& options, Bench& timer) { bench("iris", options, timer); }},
      protocol(), arguments());
}

Workflow keyserver_workflow() {
  return with_protocol(
      {.name = keyserver_scheme,
       .summary = "the same login with a key server, which makes fresh keys for every attempt",
       .example = "--layout daugman --params biometric-standard",
       .setup_options = setup_options(),
       .choose_params = choose_params,
       .describe = describe,
       .listed = {{{"params", "biometric-standard"}},
                  {{"params", "biometric-high"}},
                  {{"layout", "open-iris"}}},
       .bench = [](const Options& options,
                   Bench& timer) { bench(keyserver_scheme, options, timer); }},
      keyserver_protocol(), arguments());
}

}  // namespace fetool::iris
