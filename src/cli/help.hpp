#pragma once

#include <string>

#include "cli/commands/workflow.hpp"
#include "cli/verb.hpp"

// What --help prints, and the parts of it that the man pages and the completions share.
namespace fetool::cli {

constexpr std::string_view tagline = "functional encryption and private biometric matching";
constexpr std::string_view exit_statuses =
    "0 success or match, 1 no match, 2 wrong usage, 3 bad input,\n"
    "4 system failure, 5 refused by policy.";

constexpr OptionSpec keys_option{"keys", "PATH",
                                 "a key file, a party's folder, or the folder that setup wrote"};
constexpr OptionSpec output_option{"output", "PATH", "where to write"};

// "-k" for --keys, and nothing for most.
std::string short_name(const OptionSpec& spec);
// "-k, --keys"
std::string option_names(const OptionSpec& spec);

// The scheme that the verb's operands name, or null.
const Workflow* scheme_among(const Verb& verb, const std::vector<std::string>& operands);
// The verb's options, -k and -o included, but neither the common ones nor any scheme's.
OptionSpecs own_options(const Verb& verb);
// The same, then the setup options that it takes: those of `scheme`, or with none, of every scheme.
OptionSpecs shown_options(const Verb& verb, const Workflow* scheme);

// The example that opens the overview.
std::string_view first_example();
// Where to find the files that an example reads, if it reads any.
std::string_view note_on(std::string_view example);

// Lists the verbs of a group such as "gallery", or with none, all of them.
std::string overview(const std::string& group);
std::string help_for(const Verb& verb, const std::vector<std::string>& operands);

}  // namespace fetool::cli
