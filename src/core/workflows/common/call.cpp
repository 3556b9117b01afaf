#include "core/workflows/common/call.hpp"

#include "core/base/text.hpp"

namespace fetool {

std::string party_of(const Header& key) {
  const Json role = key.details.value("party", Json());
  return key.kind == "party-key" && role.is_string() ? role.get<std::string>() : key.kind;
}

Call::Call(const Request& typed, Console& user, const Workflow& chosen_workflow,
           const Step& chosen_step, std::deque<FileReader> open_keys, Inputs open_inputs)
    : request(typed),
      options(typed.options),
      console(user),
      workflow(chosen_workflow),
      step(chosen_step),
      keys(std::move(open_keys)),
      inputs(std::move(open_inputs)),
      passphrase(passphrase_from(typed.passphrase_file, user)) {
  for (const FileReader& other : keys) {
    other.expect(other.header().kind, setup());
  }
}

FileReader& Call::key() {
  if (keys.size() > 1) {
    throw usage_error("{} takes one key, and both {} and {} would do", step.verb, keys[0].name(),
                      keys[1].name())
        .with_hint("name one with -k");
  }
  keys.front().unlock(passphrase);
  return keys.front();
}

FileReader& Call::key_of(std::string_view party) {
  for (FileReader& candidate : keys) {
    if (party_of(candidate.header()) == party) {
      candidate.unlock(passphrase);
      return candidate;
    }
  }
  throw bad_input("{}: has no folder for the {}", request.key_paths.front(), party)
      .with_hint("with the parties apart, give -k one party's folder");
}

Input& Call::only_input() {
  if (inputs.size() != 1) {
    // A file of the wrong kind may be what led here, from a step that takes several.
    for (Input& input : inputs) {
      if (step.takes != user_data) {
        input.file(step.takes, setup());
      }
    }
    throw usage_error("{} takes one input here, not {}", step.verb, inputs.size());
  }
  return inputs.front();
}

FileReader Call::open_option(std::string_view option, std::string_view kind) const {
  FileReader file(Source::open(*options.require(option).text(option)));
  file.expect(kind, setup());
  return file;
}

FileWriter Call::start_output(Json details) {
  const bool protect = options.has(protect_option.name) && workflow.find_kind(step.makes)->secret;
  return {output(),
          {std::string(step.makes), setup(), std::move(details)},
          protect ? &passphrase : nullptr,
          output().name()};
}

void Call::open_output(OutputPolicy policy) {
  output_.emplace(request.output.value_or("-"), policy);
}

void Call::commit_output() {
  if (output_) {
    output_->commit();
  }
}

}  // namespace fetool
