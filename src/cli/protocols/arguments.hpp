#pragma once

#include "cli/protocols/invocation.hpp"

// The arguments that steps take, from options and operands.
namespace fetool {

constexpr OptionSpec challenge_option{"challenge", "FILE", "the message that this probe answers"};
constexpr OptionSpec lifetime_option{"message-seconds", "N",
                                     "how long a probe or its answer is good for (default: 600)"};

// For an argument that has the same options wherever it is taken.
template <class Type, class Make>
Argument argument(OptionSpecs options, Make make) {
  return {typeid(Type), [options = std::move(options)](const Step&, bool) { return options; },
          [make](Invocation& running) -> Argument::Value {
            return std::make_shared<Type>(make(running));
          }};
}

// The same, but it has no options in a command that plays every party.
Argument only_alone(Argument argument);

// Those that mean the same in every protocol.
ArgumentList common_arguments();

// The message of this kind that --challenge names.
Envelope read_challenge(const Call& call, std::string_view kind);

}  // namespace fetool
