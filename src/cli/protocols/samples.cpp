#include "cli/protocols/samples.hpp"

#include <algorithm>

#include "cli/protocols/arguments.hpp"
#include "cli/protocols/enrolment_ids.hpp"
#include "cli/protocols/lookalike_guard.hpp"
#include "cli/protocols/sample_file.hpp"
#include "cli/protocols/vetting.hpp"
#include "core/base/progress.hpp"
#include "core/base/text.hpp"
#include "core/protocol/identification/hits.hpp"
#include "core/protocol/sample_settings.hpp"
#include "core/protocol/samples.hpp"
#include "core/store/id_errors.hpp"

namespace fetool {
namespace {

// A batch to enrol, with its ids.
struct People {
  SampleFile file;
  std::vector<std::string> ids;
  std::string origin;
  RowsByPerson rows{ids};
};

void check_sample(Invocation& running, const SampleTask& task, const Sample& sample) {
  if (task.check != nullptr) {
    task.check(running.site, sample);
  }
}

void require_one_person(const People& people, std::span<const std::size_t> rows) {
  const auto [metric, line] = embedding::same_person_rule(people.file.kind().rule);
  Sample first;
  Sample other;
  people.file.read(rows[0], first);
  for (const std::size_t row : rows.subspan(1)) {
    people.file.read(row, other);
    const double score = embedding::score(metric, first.values, other.values);
    if (!embedding::matches(metric, score, line)) {
      throw bad_input(
          "{}: the id {} is given to both template {} and template {}, which are plainly of "
          "different people: their {} is {:.3g}",
          people.origin, in_quotes(people.ids[row]), rows[0] + 1, row + 1, score_name(metric),
          score)
          .with_hint(
              "--ids FILE names each, and in a table --id-column chooses the column of ids; if "
              "they "
              "are of one person, enrol one and --add the other");
    }
  }
}

void require_two_eyes_at_most(const People& people, std::span<const std::size_t> rows) {
  const iris::Rule rule = iris::same_eye_rule(people.file.kind().eye);
  std::vector<iris::PackedEye> eyes;
  Sample sample;
  for (const std::size_t row : rows) {
    people.file.read(row, sample);
    const iris::Rotations turned(sample.eye, rule);
    if (std::ranges::none_of(eyes, [&](const auto& seen) { return turned.matches(seen); })) {
      eyes.push_back(turned.upright());
    }
    if (eyes.size() > 2) {
      throw bad_input("{}: is a third eye under the id {}, so they are of different people",
                      sample.place, in_quotes(people.ids[row]))
          .with_hint("--ids FILE names each; if they are of one person, --add takes the others");
    }
  }
}

// Between people, each of whom is taken by their first sample.
void refuse_lookalike_people(const Options& options, const People& people) {
  const SampleKind& kind = people.file.kind();
  Sample sample;
  const auto first_of = [&](std::size_t person) -> const Sample& {
    people.file.read(people.rows.first_of(person), sample);
    return sample;
  };
  if (kind.is_iris()) {
    refuse_lookalikes(
        options,
        iris::count_matching_pairs(
            people.rows.people(), [&](std::size_t person) { return first_of(person).eye; },
            kind.eye),
        fmt::format("either these are mostly one eye, or the threshold {} is too large",
                    kind.eye.threshold));
    return;
  }
  embedding::Batch batch(kind.rule);
  for (std::size_t person = 0; person < people.rows.people(); ++person) {
    batch.offer([&] { return std::span<const double>(first_of(person).values); });
  }
  refuse_lookalikes(options, batch);
}

Pieces<Sample> templates_of(const People& people) {
  const SampleKind& kind = people.file.kind();
  Sample sample;
  for (std::size_t person = 0; person < people.rows.people(); ++person) {
    const std::vector<std::size_t> rows = people.rows.rows_of(person);
    const bool is_averaged = kind.is_averaged() && rows.size() > 1;
    embedding::Mean mean(kind.rule.metric);
    for (const std::size_t row : rows) {
      people.file.read(row, sample);
      if (is_averaged) {
        mean.add(sample.values);
      } else {
        co_yield sample;
      }
    }
    if (is_averaged) {
      sample.values = mean.value();
      co_yield sample;
    }
  }
}

Newcomers read_people(Invocation& running, const SampleTask& task) {
  const SampleKind kind = SampleSettings::from_json(params_in_force(running));
  input::TemplateIds templates(running.call.options);
  SampleFile file(running.call, kind, &templates, [&](const Sample& sample) {
    if (kind.is_iris() && !can_match(sample.eye, kind.eye.min_bits)) {
      throw bad_input("has no more than {} valid bits, so it cannot match", kind.eye.min_bits)
          .with_hint(fmt::format("capture the eye again; in this layout a mask bit of 1 means {}",
                                 kind.layout.mask_marks_noise ? "noisy" : "valid"));
    }
    check_sample(running, task, sample);
  });
  std::vector<std::string> ids = templates.take();
  const auto people = std::make_shared<People>(std::move(file), std::move(ids), templates.origin());
  Newcomers made{{}, [people] { return templates_of(*people); }};
  for (std::size_t person = 0; person < people->rows.people(); ++person) {
    const std::vector<std::size_t> rows = people->rows.rows_of(person);
    const std::size_t count = kind.is_averaged() ? 1 : rows.size();
    if (count > store::most_samples) {
      throw store::too_many_samples(people->ids[rows[0]]).at(people->origin);
    }
    if (rows.size() > 1) {
      (kind.is_iris() ? require_two_eyes_at_most : require_one_person)(*people, rows);
    }
    made.ids.insert(made.ids.end(), count, people->ids[rows[0]]);
  }
  refuse_lookalike_people(running.call.options, *people);
  if (made.ids.size() < people->ids.size()) {
    running.call.console.note(fmt::format("averaged {} samples into {}", people->ids.size(),
                                          count_of(made.ids.size(), "template")));
  }
  return made;
}

// A message in a file holds them all. A probe that cannot match is warned of, and fails like any
// other.
void for_each_search(Invocation& running, const SampleTask& task,
                     const std::function<void(Argument::Value)>& run) {
  Call& call = running.call;
  const SampleKind kind = running.site.together()
                              ? SampleSettings::from_json(params_in_force(running))
                              : running.site.params(SampleSettings::from_json);
  std::vector<std::string> places;
  const SampleFile file(call, kind, nullptr, [&](const Sample& sample) {
    if (kind.is_iris() && !can_match(sample.eye, kind.eye.min_bits)) {
      call.console.warn(fmt::format("{}: has no more than {} valid bits, so it cannot match",
                                    sample.place, kind.eye.min_bits));
    }
    check_sample(running, task, sample);
    places.push_back(sample.place);
  });
  const bool combines = call.options.has(combine_option.name);
  std::size_t at_once = file.size();
  if (!combines && running.runs_whole_exchange()) {
    at_once = task.probes_at_once != nullptr ? task.probes_at_once(running.site) : 1;
  } else if (!combines && task.probes_at_once == nullptr && file.size() > 1) {
    throw bad_input("{}: holds {}, and a challenge takes one", call.inputs.front().name(),
                    count_of(file.size(), "template"))
        .with_hint("--combine makes one probe of a person's captures");
  }
  std::optional<Progress> progress;
  if (file.size() > at_once) {
    progress.emplace("probes", file.size());
  }
  for (std::size_t row = 0; row < file.size();) {
    auto probes = std::make_shared<Probes>();
    probes->each.resize(std::min(at_once, file.size() - row));
    for (Sample& probe : probes->each) {
      file.read(row, probe);
      probe.place = places[row++];
    }
    if (combines) {
      probes->each = {combine(kind, probes->each)};
    }
    run(probes);
    if (progress) {
      progress->advance(probes->each.size());
    }
  }
}

}  // namespace

ArgumentList sample_arguments(const SampleTask& task) {
  const OptionSpecs& reading =
      task.takes_eyes ? input::iris_reading_options() : input::reading_options();
  Argument newcomers =
      argument<Newcomers>(OptionSpecs{id_option, ids_option, lookalikes_option} + reading,
                          [task](Invocation& running) { return read_people(running, task); });
  newcomers.reads_inputs = true;

  const Argument probes{
      .type = typeid(Probes),
      .options = [reading](const Step&, bool) { return OptionSpecs{combine_option} + reading; },
      .for_each = [task](Invocation& running,
                         const auto& run) { for_each_search(running, task, run); },
      .reads_inputs = true,
      .at_once = task.probes_at_once};

  const Argument hits = argument<identification::HitCheck>(
      {{"unique", "", "give `ambiguous` if several people match"}}, [](Invocation& running) {
        const auto check = [&running](std::size_t probe, std::size_t found, std::size_t searched) {
          refuse_many_hits(running.call.options, running.site.params(SampleSettings::from_json),
                           running.probes_decided + probe, found, searched);
        };
        return identification::HitCheck{check, running.call.options.has("unique")};
      });
  return {newcomers, probes, hits};
}

}  // namespace fetool
