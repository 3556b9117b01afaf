#include "cli/protocols/ltp/workflow.hpp"

#include "cli/input/ids.hpp"
#include "cli/input/image/image_reader.hpp"
#include "cli/protocols/arguments.hpp"
#include "cli/protocols/commands.hpp"
#include "cli/protocols/enrolment_ids.hpp"
#include "cli/protocols/ltp/settings.hpp"
#include "cli/protocols/samples.hpp"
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

// All the images of one id make one reference.
NewFaces read_newcomers(Invocation& running) {
  input::TemplateIds templates(running.call.options);
  std::vector<Probe> faces = read_faces(running.call, &templates);
  const std::vector<std::string> ids = templates.take();
  const RowsByPerson rows(ids);
  NewFaces people;
  for (std::size_t person = 0; person < rows.people(); ++person) {
    people.ids.push_back(ids[rows.first_of(person)]);
    std::vector<Probe>& own = people.faces.emplace_back();
    for (const std::size_t row : rows.rows_of(person)) {
      own.push_back(std::move(faces[row]));
    }
  }
  return people;
}

void for_each_face(Invocation& running, const std::function<void(Argument::Value)>& run) {
  std::vector<Probe> faces = read_faces(running.call);
  if (running.call.options.has(combine_option.name)) {
    if (std::ssize(faces) > most_pictures) {
      throw bad_input("one login takes at most {} images, not {}", most_pictures, faces.size());
    }
    run(std::make_shared<Face>(std::move(faces)));
    return;
  }
  if (faces.size() != 1 && !running.runs_whole_exchange()) {
    throw bad_input("{}: a challenge takes one image, not {}", running.call.inputs.back().name(),
                    faces.size())
        .with_hint("--combine makes one login of them all");
  }
  Progress progress("matching", faces.size());
  for (const Probe& face : faces) {
    run(std::make_shared<Face>(std::vector<Probe>(1, face)));
    progress.advance();
  }
}

}  // namespace

Workflow workflow() {
  Argument newcomers = argument<NewFaces>(
      OptionSpecs{id_option, ids_option} + input::reading_options(), read_newcomers);
  newcomers.reads_inputs = true;
  const Argument face{.type = typeid(Face),
                      .options = [](const Step&, bool) { return OptionSpecs{combine_option}; },
                      .for_each = for_each_face,
                      .reads_inputs = true};
  return with_protocol({.name = "ltp",
                        .summary = "1:1 face login from images, with a weak matcher",
                        .example = "--threshold 7800",
                        .setup_options = setup_options(),
                        .choose_params = choose_params,
                        .describe = describe,
                        .bench = bench},
                       protocol(), {newcomers, face});
}

}  // namespace fetool::ltp
