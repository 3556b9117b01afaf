#pragma once

#include <deque>
#include <optional>

#include "cli/commands/inputs.hpp"
#include "cli/commands/request.hpp"
#include "cli/commands/workflow.hpp"
#include "core/base/output_file.hpp"
#include "core/format/file_reader.hpp"
#include "core/format/file_writer.hpp"
#include "core/protocol/party.hpp"

namespace fetool {

// For commands that write a secret file.
constexpr OptionSpec protect_option{"protect", "", "protect new secrets with a passphrase"};

// One command being run, with its files open. The output is committed when the command returns; a
// command that must do something afterwards commits it sooner.
class Call {
 public:
  Call(const Request& typed, Console& user, const Workflow& chosen_workflow,
       const Command& chosen_command, std::deque<FileReader> open_keys, Inputs open_inputs);

  const Request& request;
  const Options& options;
  Console& console;
  const Workflow& workflow;
  const Command& command;
  std::deque<FileReader> keys;  // Of the command's party, or of every party; all of one setup.
  Inputs inputs;
  Passphrase passphrase;
  int exit_status = 0;

  const Setup& setup() const { return keys.front().header().setup; }

  // Reads the setup's parameters with `parse`, blaming the key for any fault in them.
  template <class Parse>
  auto params(Parse parse) const {
    return at_place(keys.front().name(), [&] { return parse(setup().params); });
  }

  // Unlocked. It is a usage error if there are several.
  FileReader& key();
  Input& only_input();
  // An option that names a fetool file of this setup.
  FileReader open_option(std::string_view option, std::string_view kind) const;

  OutputFile& output() { return *output_; }
  // Starts the file that the command makes, protected if the user asked for that.
  FileWriter start_output(Json details = Json::object());
  void open_output(OutputPolicy policy);
  void commit_output();

 private:
  std::optional<OutputFile> output_;
};

}  // namespace fetool
