#include "cli/protocols/embeddings.hpp"

#include "cli/input/vector_files.hpp"
#include "cli/protocols/arguments.hpp"
#include "cli/protocols/enrolment_ids.hpp"
#include "cli/protocols/lookalike_guard.hpp"
#include "core/base/progress.hpp"
#include "core/protocol/identification/samples.hpp"

namespace fetool {
namespace {

using identification::HitCheck;
using identification::Newcomers;
using identification::Probes;

void read_embeddings(Call& call, std::size_t length,
                     const std::function<void(input::VectorReader&)>& take) {
  input::VectorFiles files(call.options, length);
  for (Input& file : call.inputs) {
    files.read(file.data(), take);
  }
}

std::vector<std::string> read_newcomers(Call& call, const EmbeddingTask& task,
                                        const Newcomers::Take& take) {
  input::TemplateIds templates(call.options);
  embedding::Batch batch(task.rule);
  Progress progress("reading", 0);
  read_embeddings(call, task.length, [&](input::VectorReader& reader) {
    const auto values = reader.reals();
    at_place(reader.place(), [&] { take(values); });
    batch.add(values);
    templates.add(reader);
    progress.advance();
  });
  std::vector<std::string> ids = enrolment_ids(templates);
  refuse_lookalikes(call.options, batch);
  return ids;
}

// A message in a file holds them all.
void for_each_search(Invocation& running, const EmbeddingTask& task,
                     const std::function<void(Argument::Value)>& run) {
  auto probes = std::make_shared<Probes>();
  std::optional<Progress> progress;
  read_embeddings(running.call, task.length, [&](input::VectorReader& reader) {
    const auto values = reader.reals();
    probes->values.insert(probes->values.end(), values.begin(), values.end());
    probes->places.push_back(reader.place());
    if (running.runs_whole_exchange() && probes->size() == task.probes_at_once) {
      (progress ? *progress : progress.emplace("probes", 0)).advance(probes->size());
      run(std::exchange(probes, std::make_shared<Probes>()));
    }
  });
  if (probes->size() > 0) {
    run(probes);
  }
}

}  // namespace

ArgumentList embedding_arguments(EmbeddingTask (*task_of)(Site&)) {
  Argument newcomers = argument<Newcomers>(
      OptionSpecs{id_option, ids_option, lookalikes_option} + input::reading_options(),
      [task_of](Invocation& running) {
        return Newcomers{[&running, task_of](const Newcomers::Take& take) {
          return read_newcomers(running.call, task_of(running.site), take);
        }};
      });
  newcomers.reads_inputs = true;

  const Argument probes{.type = typeid(Probes),
                        .options = [](const Step&, bool) { return input::reading_options(); },
                        .for_each =
                            [task_of](Invocation& running, const auto& run) {
                              for_each_search(running, task_of(running.site), run);
                            },
                        .reads_inputs = true};

  const Argument hits = argument<HitCheck>({}, [task_of](Invocation& running) {
    return HitCheck{[&running, rule = task_of(running.site).rule](
                        std::size_t probe, std::size_t found, std::size_t searched) {
      refuse_many_hits(running.call.options, rule, running.probes_decided + probe, found, searched);
    }};
  });
  return {newcomers, probes, hits};
}

}  // namespace fetool
