#include "cli/commands/call.hpp"

#include "core/base/text.hpp"

namespace fetool {

Call::Call(const Request& typed, Console& user, const Workflow& chosen_workflow,
           const Command& chosen_command, std::deque<FileReader> open_keys, Inputs open_inputs)
    : request(typed),
      options(typed.options),
      console(user),
      workflow(chosen_workflow),
      command(chosen_command),
      keys(std::move(open_keys)),
      inputs(std::move(open_inputs)),
      passphrase(passphrase_from(typed.passphrase_file, user)) {
  for (const FileReader& other : keys) {
    other.expect(other.header().kind, setup());
  }
}

FileReader& Call::key() {
  if (keys.size() > 1) {
    throw usage_error("{} takes one key, and both {} and {} would do", command.verb, keys[0].name(),
                      keys[1].name())
        .with_hint("name one with -k");
  }
  keys.front().unlock(passphrase);
  return keys.front();
}

Input& Call::only_input() {
  if (inputs.size() != 1) {
    // A file of the wrong kind may be what led here, from a command that takes several.
    for (Input& input : inputs) {
      if (command.takes != user_data) {
        input.file(command.takes, setup());
      }
    }
    throw usage_error("{} takes one input here, not {}", command.verb, inputs.size());
  }
  return inputs.front();
}

FileReader Call::open_option(std::string_view option, std::string_view kind) const {
  FileReader file(Source::open(*options.require(option).text(option)));
  file.expect(kind, setup());
  return file;
}

FileWriter Call::start_output(Json details) {
  const bool protect =
      options.has(protect_option.name) && workflow.find_kind(command.makes)->secret;
  return {output(),
          {std::string(command.makes), setup(), std::move(details)},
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
