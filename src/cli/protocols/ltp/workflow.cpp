#include "cli/protocols/ltp/workflow.hpp"

#include "cli/input/image/image_reader.hpp"
#include "cli/input/vector_reader.hpp"
#include "cli/protocols/arguments.hpp"
#include "cli/protocols/commands.hpp"
#include "cli/protocols/enrolment_ids.hpp"
#include "cli/protocols/ltp/settings.hpp"
#include "core/base/progress.hpp"
#include "core/protocols/ltp/device.hpp"
#include "core/protocols/ltp/protocol.hpp"

namespace fetool::ltp {
namespace {

// Each is added to any `templates`.
std::vector<Probe> read_faces(Call& call, input::TemplateIds* templates = nullptr) {
  std::vector<Probe> faces;
  for (Input& input : call.inputs) {
    for (const GreyImage& image : input::read_images(input.data(), side)) {
      faces.push_back(probe_of(image));
      if (templates != nullptr) {
        templates->add(input.name());
      }
    }
  }
  return faces;
}

// With --id all the images make one reference, and with --ids each makes its own.
NewFaces read_newcomers(Invocation& running) {
  input::TemplateIds templates(running.call.options);
  const bool is_one_person = !running.call.options.has(ids_option.name);
  std::vector<Probe> faces = read_faces(running.call, is_one_person ? nullptr : &templates);
  if (is_one_person) {
    templates.add(running.call.inputs.front().name());
  }
  return {std::move(faces), enrolment_ids(templates)};
}

void for_each_face(Invocation& running, const std::function<void(Argument::Value)>& run) {
  std::vector<Probe> faces = read_faces(running.call);
  if (faces.size() != 1 && !running.runs_whole_exchange()) {
    throw bad_input("{}: a challenge takes one image, not {}", running.call.inputs.back().name(),
                    faces.size());
  }
  Progress progress("matching", faces.size());
  for (Probe& face : faces) {
    run(std::make_shared<Face>(std::move(face)));
    progress.advance();
  }
}

}  // namespace

Workflow workflow() {
  Argument newcomers = argument<NewFaces>(
      OptionSpecs{id_option, ids_option} + input::reading_options(), read_newcomers);
  newcomers.reads_inputs = true;
  const Argument face{.type = typeid(Face),
                      .options = [](const Step&, bool) { return OptionSpecs(); },
                      .for_each = for_each_face,
                      .reads_inputs = true};
  return with_protocol(
      {.name = "ltp",
       .summary = "1:1 face login from images, where the server holds no decryption key",
       .example = "--threshold 7800",
       .setup_options = setup_options(),
       .choose_params = choose_params,
       .describe = describe,
       .bench = bench},
      protocol(), {newcomers, face});
}

}  // namespace fetool::ltp
