#pragma once

#include "cli/commands/request.hpp"
#include "cli/commands/workflow.hpp"
#include "core/base/output_file.hpp"

namespace fetool {

// Finds the command that the request means, and runs it. Returns the exit status.
int run_step(const Request& request, Console& console);

// The options that any workflow's commands take for `verb`.
OptionSpecs options_of_verb(std::string_view verb);
// Every workflow's setup options, each once.
OptionSpecs all_setup_options();

// A usage error for an option that is not among `accepted`. `what` names the command.
void refuse_other_options(const Options& given, const OptionSpecs& accepted, std::string_view what);

// A usage error if the output is one of the request's inputs, or standard input is read twice.
// `inputs` are the files that the request reads other than through its options.
void check_file_roles(const Request& request, const OptionSpecs& specs,
                      std::vector<std::string> inputs);

// How an output that is not itself a key may be written.
OutputPolicy plain_output_policy(const std::string& path, bool force);

}  // namespace fetool
