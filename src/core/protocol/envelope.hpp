#pragma once

#include <array>
#include <memory>
#include <optional>

#include "core/base/error.hpp"
#include "core/format/message.hpp"

namespace fetool {

class Parcel;
class Party;
class Wire;

// In place of the roles that may send a message: any party or device that its reader lists.
constexpr std::string_view any_role = "any";

// A message is a struct with two members: `kind`, which is one of these, and `fields(Wire&)`.
struct MessageKind {
  std::string_view name;
  std::array<std::string_view, 4> senders;  // The roles that may send it.
  std::string_view holder;                  // Who may hold its file, for `inspect`.
};

template <class Body>
concept IsMessage = std::is_same_v<decltype(Body::kind), const MessageKind>;

template <class Body>
class Verified;

// A message on its way, which its reader has yet to check. It is either a struct that a party of
// this process has made, which is signed and sealed only if it is written out, or bytes from
// outside. Copies share their contents.
class Envelope {
 public:
  Envelope() = default;
  explicit Envelope(FileReader file);
  // `name` is for errors.
  Envelope(ByteView bytes, const std::string& name);
  Envelope(std::shared_ptr<Parcel> parcel, const std::string& name);
  // `sender` must outlive the envelope.
  template <IsMessage Body>
  Envelope(Party& sender, Body body)
      : Envelope(sender, Body::kind, std::make_shared<Body>(std::move(body)), fields_of<Body>) {}

  explicit operator bool() const { return state_ != nullptr; }
  const std::string& name() const;
  // What the message says of itself.
  std::string_view kind() const;
  std::string sender() const;

  void write(Sink& sink) const;
  // Its bytes. A message that was made here is written for them, once.
  std::shared_ptr<Parcel> parcel() const;

  // Checks the kind, the setup and the signature, and that the sender is listed at `reader`, is not
  // revoked and has a role that may send it. Then reads the fields.
  template <IsMessage Body>
  Verified<Body> open(Party& reader) const {
    Verified<Body> message(*this, check(reader, Body::kind));
    message.body_ = std::static_pointer_cast<Body>(made_here());
    if (!message.body_) {
      message.body_ = std::make_shared<Body>();
      read(reader, message.body_.get(), fields_of<Body>);
    }
    return message;
  }

 private:
  template <class Body>
  friend class Verified;
  friend class Wire;
  struct State;
  using Fields = void (*)(void* body, Wire&);

  template <class Body>
  static void fields_of(void* body, Wire& wire) {
    static_cast<Body*>(body)->fields(wire);
  }

  Envelope(Party& sender, const MessageKind& kind, std::shared_ptr<void> body, Fields fields);
  FileReader& file() const;
  PublicIdentity check(Party& reader, const MessageKind& kind) const;
  std::shared_ptr<void> made_here() const;
  void read(Party& reader, void* body, Fields fields) const;
  // Null for a message that was made here.
  const Message* checked() const;

  std::shared_ptr<State> state_;
};

// A message that its reader has checked. Copies share the body, and keep its lazy parts readable.
template <class Body>
class Verified {
 public:
  Body* operator->() const { return body_.get(); }
  Body& operator*() const { return *body_; }

  const std::string& name() const { return envelope_.name(); }
  const PublicIdentity& sender() const { return sender_; }
  // To pass the message on inside another.
  const Envelope& envelope() const { return envelope_; }
  // Of all that was signed. Zeros for a message that has never left the process.
  Digest digest() const {
    const Message* message = envelope_.checked();
    return message != nullptr ? message->digest() : Digest{};
  }

  [[noreturn]] void damaged(std::string_view cause) const {
    throw bad_input("{}: damaged: {}", name(), cause);
  }

 private:
  friend class Envelope;
  Verified(Envelope envelope, PublicIdentity sender)
      : envelope_(std::move(envelope)), sender_(std::move(sender)) {}

  Envelope envelope_;
  PublicIdentity sender_;
  std::shared_ptr<Body> body_;
};

// For a step that takes several messages of one kind; at least one.
template <class Body>
using All = std::vector<Verified<Body>>;

}  // namespace fetool
