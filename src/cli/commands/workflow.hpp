#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/input/options.hpp"
#include "core/format/header.hpp"
#include "core/format/kinds.hpp"

namespace fetool {

class Bench;
class Call;
class FileReader;
class SetupFolder;
struct Protocol;

// What a command may take or make, other than a FileKind.
constexpr std::string_view nothing;
constexpr std::string_view user_data = "data";     // Takes: files of vectors, templates or images.
constexpr std::string_view operands = "operands";  // Takes: words, such as ids.
constexpr std::string_view results = "results";    // Makes: text.
constexpr std::string_view new_folder = "folder";  // Makes: something that it writes itself.

// The party of a command that needs the whole folder, and plays each party in turn.
constexpr std::string_view everyone = "everyone";

// The verb, the key and the kind of the first input select one command.
struct Command {
  // The role of a party's folder, or the kind of a key file.
  std::string_view party;
  std::string_view verb;
  std::string_view takes;
  std::string_view makes;
  OptionSpecs options;  // The command line offers these, and refuses any other.
  std::function<void(Call&)> run;
  // Optional: refusals that say more than one of the output would, and so come before it is opened.
  void (*check_first)(Call&) = nullptr;
  // It runs a whole exchange from one party's folder. It is chosen before that party's own command
  // if the party has a route, unless -o asks for the command's file.
  bool uses_routes = false;
  // Optional: only setups with such parameters have the command.
  bool (*condition)(const Json& params) = nullptr;
};

// What a choice of parameters comes to.
struct Description {
  Json facts = Json::object();  // Includes "security_bits".
  Json sizes = Json::object();  // Bytes, by file.
  std::vector<std::string> warnings;
  std::vector<std::string> notes;  // What whoever runs setup needs to know.
};

// What `setup NAME` makes, and all that can then be done with it.
struct Workflow {
  std::string_view name;
  std::string_view summary;
  std::string_view example;  // Options for `setup NAME` that work.

  OptionSpecs setup_options;
  // The parameters that the options ask for, checked. They go in the header of every file.
  Json (*choose_params)(const Options&);
  Description (*describe)(const Setup&);
  std::function<void(SetupFolder&)> create;
  // Settings for `params` to list. Where there are none, it lists the presets.
  std::vector<Options> listed;

  const Protocol* protocol = nullptr;  // Null where the scheme has key files and no parties.
  std::vector<FileKind> kinds;
  std::vector<Command> commands;

  // Takes setup options, and picks a typical size where there are none.
  void (*bench)(const Options&, Bench&);
  // Optional: public facts about the state that lies beside a file, for `inspect`.
  std::function<Json(const FileReader&)> inspect_state;

  const FileKind* find_kind(std::string_view kind) const {
    for (const FileKind& candidate : kinds) {
      if (candidate.name == kind) {
        return &candidate;
      }
    }
    return nullptr;
  }
};

}  // namespace fetool
