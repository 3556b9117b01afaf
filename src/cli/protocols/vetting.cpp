#include "cli/protocols/vetting.hpp"

#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/protocol/arguments.hpp"
#include "core/protocol/sample_settings.hpp"
#include "core/protocol/samples.hpp"
#include "core/protocol/tuning.hpp"

namespace fetool {
namespace {

// Each is compared with each, in memory.
constexpr std::size_t most_vetted = 10'000;
// Some enrolment gets through in every round, so this many can race.
constexpr int most_rounds = 100;

// Runs an exchange whose result is not printed.
class Errand final : public Caller {
 public:
  explicit Errand(Invocation& running) : running_(running) {}

  template <class Type>
  void give(Type value) {
    values_[typeid(Type)] = std::make_shared<Type>(std::move(value));
  }
  template <class Result>
  Result run(Exchange::Use use) {
    running_.perform(*running_.site.protocol().find_exchange(use), *this);
    return std::any_cast<Result>(results_.at(typeid(Result)));
  }

  void take_result(const std::any& result) override { results_[result.type()] = result; }
  void write(const Envelope& /*message*/) override {}
  void deliver() override {}
  void* find_argument(std::type_index type) override { return values_.at(type).get(); }
  // For the arguments that were not given.
  void take_defaults(const Exchange& exchange) {
    for (const Step& step : exchange.steps) {
      for (const ArgumentType& wanted : step.arguments) {
        values_.emplace(wanted.type, wanted.make(running_.site.setup().params));
      }
    }
  }

 private:
  Invocation& running_;
  std::map<std::type_index, std::shared_ptr<void>> values_;
  std::map<std::type_index, std::any> results_;
};

Error not_unique(const std::string& id, const std::string& other) {
  return refusal("{} matches {}, so nobody has been enrolled", in_quotes(id), other)
      .with_hint("if that is the same person, --add gives them the sample");
}

void refuse_doubles_within(const Newcomers& people, const SampleKind& kind) {
  Pieces<Sample> templates = people.templates();
  if (const auto pair =
          find_double(kind, people.ids, [&]() -> const Sample& { return *templates.next(); })) {
    throw not_unique(people.ids[pair->second],
                     in_quotes(people.ids[pair->first]) + " of the same batch");
  }
}

void refuse_doubles_of_enrolled(Invocation& running, const Newcomers& people) {
  const std::size_t at_once = running.argument_for(typeid(Probes)).at_once(running.site);
  Errand search(running);
  search.take_defaults(*running.site.protocol().find_exchange(Exchange::vetting));
  Pieces<Sample> templates = people.templates();
  for (std::span ids(people.ids); !ids.empty();) {
    Probes probes;
    while (probes.each.size() < std::min(at_once, ids.size())) {
      probes.each.push_back(*templates.next());
    }
    const std::size_t count = probes.each.size();
    search.give(std::move(probes));
    const auto verdicts = search.run<Verdicts>(Exchange::vetting);
    for (std::size_t i = 0; i < count; ++i) {
      const Verdict& verdict = verdicts.each.at(i);
      if (verdict.result == Verdict::ambiguous) {
        throw not_unique(ids[i], "more than one template, or nearly does");
      }
      for (const std::string& id : verdict.ids) {
        if (id != ids[i]) {
          throw not_unique(ids[i], in_quotes(id));
        }
      }
    }
    ids = ids.subspan(count);
  }
}

}  // namespace

Json params_in_force(Invocation& running) {
  const Json& params = running.site.setup().params;
  running.site.params(SampleSettings::from_json);  // So that a fault there is blamed on the key.
  return running.runs_whole_exchange()
             ? tuned(params, Errand(running).run<GalleryState>(Exchange::describing).tuning)
             : params;
}

void enrol_if_unique(Invocation& running, const std::function<void()>& enrol) {
  const auto& people = running.argument<Newcomers>();
  if (people.ids.size() > most_vetted) {
    throw bad_input("--unique takes at most {} templates at a time, not {}", most_vetted,
                    people.ids.size());
  }
  std::optional<std::string> compared_under;
  for (int round = 1;; ++round) {
    const auto state = Errand(running).run<GalleryState>(Exchange::describing);
    if (std::exchange(compared_under, state.tuning) != state.tuning) {
      refuse_doubles_within(
          people, SampleSettings::from_json(tuned(running.site.setup().params, state.tuning)));
    }
    refuse_doubles_of_enrolled(running, people);
    running.argument<Admission>().revision = state.revision;
    try {
      enrol();
      return;
    } catch (const Error& error) {
      if (error.remedy() != Remedy::try_again || error.failure() != Failure::refused ||
          round == most_rounds) {
        throw;
      }
    }
  }
}

}  // namespace fetool
