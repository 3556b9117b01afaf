#pragma once

#include <any>
#include <map>
#include <typeindex>

#include "core/protocol/chunk.hpp"
#include "core/protocol/envelope.hpp"
#include "core/protocol/party.hpp"

namespace fetool {

// Whoever runs steps. It gives them their arguments, by type, and takes what they come to.
// arguments.hpp and results.hpp have the types that all protocols share.
class Caller {
 public:
  virtual ~Caller() = default;

  template <class Type>
  Type& argument() {
    return *static_cast<Type*>(find_argument(typeid(Type)));
  }
  virtual void take_result(const std::any& result) = 0;
  // The last step's message is written first, and let out only if nothing has failed by then.
  virtual void write(const Envelope& message) = 0;
  virtual void deliver() = 0;
  virtual void* find_argument(std::type_index type) = 0;
  // A step has turned something away. This logs it, unless the caller has its own way to.
  virtual void note_refusal(Party& party, const std::string& sender, const Error& error);
};

// A type of argument. A party that runs a step for another's sake makes the default, and then reads
// into it whatever a route has brought.
struct ArgumentType {
  std::type_index type;
  std::shared_ptr<void> (*make)(const Json& params);
  // Null unless the type has fields(Chunk&), and so travels.
  void (*fields)(void* value, Chunk&);

  template <class Type>
  static ArgumentType of() {
    ArgumentType made{typeid(Type), nullptr, nullptr};
    made.make = []([[maybe_unused]] const Json& params) -> std::shared_ptr<void> {
      if constexpr (requires { Type::of(params); }) {
        return std::make_shared<Type>(Type::of(params));
      } else if constexpr (std::is_default_constructible_v<Type>) {
        return std::make_shared<Type>();
      } else {
        throw std::logic_error("a step that needs its user was run over a route");
      }
    };
    if constexpr (requires(Type value, Chunk chunk) { value.fields(chunk); }) {
      made.fields = [](void* value, Chunk& chunk) { static_cast<Type*>(value)->fields(chunk); };
    }
    return made;
  }
};

// A step makes a message, or a result for whoever runs it, or neither.
struct Outcome {
  Envelope message;
  std::any result;
};

// A method of a party, with what its signature says of it. step() makes one.
struct Step {
  std::vector<std::string_view> roles;  // Each of these runs it. The last one's result counts.
  // The command that runs it alone, on files. Without one it runs only within its exchange.
  std::string_view name;
  const MessageKind* takes = nullptr;
  bool takes_all = false;  // Every message of that kind, and not just one.
  std::vector<ArgumentType> arguments;
  const MessageKind* makes = nullptr;
  std::type_index result = typeid(void);
  std::function<Outcome(Party&, std::span<const Envelope>, Caller&)> run;
  bool needs_party = true;
  bool (*condition)(const Json& params) = nullptr;

  // The same step, but a whole folder that lacks the party goes on without it.
  Step if_present() && {
    needs_party = false;
    return std::move(*this);
  }
  // The same step, but only setups with such parameters have it.
  Step only_if(bool (*holds)(const Json& params)) && {
    condition = holds;
    return std::move(*this);
  }
  bool is_in(const Setup& setup) const { return condition == nullptr || condition(setup.params); }
};

// Steps in the order in which they run. Each takes the messages of its kind, whether they come
// from an earlier step in memory, from files or over a route.
struct Exchange {
  enum Use : std::uint8_t {
    own,          // Its command's, or its protocol's.
    catching_up,  // It brings its starter the gallery's newest key, before any other exchange.
    describing,   // It tells an enroller the GalleryState.
    vetting,      // An enroller's search for people that it is about to enrol.
  };

  // The command that runs it whole. Without one, it runs only step by step.
  std::string_view name;
  std::vector<Step> steps;
  // The roles that may begin it over routes.
  std::vector<std::string_view> starters;
  Use use = own;

  bool may_start(std::string_view role) const;
  // Whether it comes to verdicts.
  bool decides() const;
};

// The messages of each kind, within one exchange.
class Mailbox {
 public:
  void post(Envelope message);
  std::span<const Envelope> of_kind(const MessageKind* kind) const;

 private:
  std::map<std::string, std::vector<Envelope>, std::less<>> messages_;
};

// Runs the steps of the site's parties in turn, from the messages in `mailbox`. Between those steps
// nothing is signed, sealed or written. A command on files is one step of one party, and a command
// on one machine is all of an exchange.
void run_steps(std::span<const Step> steps, Site& site, Mailbox mailbox, Caller& caller);

namespace steps {

// How a method's parameter is filled: with an argument, unless it is one of the two below.
template <class Type>
struct Parameter {
  static void describe(Step& step) { step.arguments.push_back(ArgumentType::of<Type>()); }
  static Type& fill(Party& /*party*/, std::span<const Envelope> /*messages*/, Caller& caller) {
    return caller.argument<Type>();
  }
};

template <class Body>
struct Parameter<Verified<Body>> {
  static void describe(Step& step) { step.takes = &Body::kind; }
  static Verified<Body> fill(Party& party, std::span<const Envelope> messages, Caller& /*caller*/) {
    return messages.front().open<Body>(party);
  }
};

template <class Body>
struct Parameter<All<Body>> {
  static void describe(Step& step) {
    step.takes = &Body::kind;
    step.takes_all = true;
  }
  static All<Body> fill(Party& party, std::span<const Envelope> messages, Caller& /*caller*/) {
    All<Body> all;
    for (const Envelope& message : messages) {
      all.push_back(message.open<Body>(party));
    }
    return all;
  }
};

}  // namespace steps

// The party of each role must be a `Kind`.
template <class Kind, class Made, class... Parameters>
Step step(std::vector<std::string_view> roles, std::string_view name,
          Made (Kind::*method)(Parameters...)) {
  Step made{std::move(roles), name};
  (steps::Parameter<std::remove_cvref_t<Parameters>>::describe(made), ...);
  if constexpr (IsMessage<Made>) {
    made.makes = &Made::kind;
  } else {
    made.result = typeid(Made);
  }
  made.run = [method](Party& party, [[maybe_unused]] std::span<const Envelope> messages,
                      [[maybe_unused]] Caller& caller) -> Outcome {
    const auto call = [&] {
      return (dynamic_cast<Kind&>(party).*method)(
          steps::Parameter<std::remove_cvref_t<Parameters>>::fill(party, messages, caller)...);
    };
    if constexpr (IsMessage<Made>) {
      return {Envelope(party, call())};
    } else if constexpr (std::is_void_v<Made>) {
      call();
      return {};
    } else {
      return {{}, call()};
    }
  };
  return made;
}

}  // namespace fetool
