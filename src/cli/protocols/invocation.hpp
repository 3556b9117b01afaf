#pragma once

#include "cli/commands/call.hpp"
#include "core/protocol/site.hpp"

namespace fetool {

constexpr OptionSpec timeout_option{
    "timeout", "SECONDS",
    "how long to wait for other parties (default: 30, and 1 for each megabyte)"};

class Invocation;
class TokenFiles;

// How the command line supplies the arguments of one type to a protocol's steps.
struct Argument {
  using Value = std::shared_ptr<void>;

  std::type_index type;
  // Those that a step which takes it offers: alone, or in a command that plays every party.
  std::function<OptionSpecs(const Step&, bool alone)> options;
  // Once for each command.
  std::function<Value(Invocation&)> make;
  // In place of `make`, for live samples. Calls `run` with each that an exchange should be given.
  std::function<void(Invocation&, const std::function<void(Value)>& run)> for_each;
  bool reads_inputs = false;                // The command's inputs are the user's own files.
  std::size_t (*at_once)(Site&) = nullptr;  // With `for_each`: how many samples one search takes.
};
using ArgumentList = std::vector<Argument>;

const Argument& argument_of(const ArgumentList& all, std::type_index type);

// One command of a protocol being run: it supplies the steps, and prints what they come to.
class Invocation final : public Caller {
 public:
  Invocation(Call& running, const ArgumentList& arguments);
  Invocation(const Invocation&) = delete;
  Invocation& operator=(const Invocation&) = delete;
  ~Invocation() override;

  Call& call;
  Site site;
  std::uint64_t probes_decided = 0;
  bool has_shown_params = false;

  // Runs them once, or once for each of the live samples.
  void run(std::span<const Step> steps);
  // The same for a whole exchange, and with --follow again for each probe that comes.
  void run(const Exchange& exchange);
  // Some other exchange, for the sake of this command's.
  void perform(const Exchange& exchange, Caller& caller);
  const Argument& argument_for(std::type_index type) const { return argument_of(arguments_, type); }
  // Whether this command sees an exchange through, on one machine or over routes.
  bool runs_whole_exchange() const { return site.together() || call.command.uses_routes; }
  TokenFiles& tokens();

  void take_result(const std::any& result) override;
  void write(const Envelope& message) override;
  void deliver() override;
  void* find_argument(std::type_index type) override;

 private:
  void for_each_sample(std::span<const Step> steps, const std::function<void(const Mailbox&)>& run);
  void run_over_routes(const Exchange& exchange);
  Mailbox read_messages(const Step& first, bool has_samples);

  const ArgumentList& arguments_;
  std::map<std::type_index, Argument::Value> values_;
  std::unique_ptr<TokenFiles> tokens_;
  std::unique_ptr<routes::Router> router_;
  std::vector<std::any> held_results_;  // Over routes, until the exchange has ended well.
  bool has_written_ = false;
};

}  // namespace fetool
