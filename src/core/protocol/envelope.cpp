#include "core/protocol/envelope.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/protocol/parcel.hpp"
#include "core/protocol/party.hpp"
#include "core/protocol/wire.hpp"

namespace fetool {

struct Envelope::State {
  std::string name;

  // Of a message that was made here.
  Party* sender = nullptr;
  const MessageKind* kind = nullptr;
  std::shared_ptr<void> body;
  Fields fields = nullptr;

  // Of one from outside. One that is only passed on is never parsed.
  SecretBytes bytes;
  std::shared_ptr<Parcel> parcel;
  std::optional<FileReader> file;
  bool is_read_from_parcel = false;
  std::optional<Message> checked;

  // Gives the digests of its chunks.
  std::vector<Digest> write_body(Sink& sink) const {
    Wire wire(*sender, kind->name, sink);
    fields(body.get(), wire);
    wire.finish();
    return wire.digests();
  }
};

namespace {

// A shard is in nobody's list. It names its own key, and Wire::vouch must confirm that.
PublicIdentity claimed_shard(const FileReader& file) {
  PublicIdentity shard{claimed_sender(file), std::string(shard_role)};
  if (!from_hex(text_detail(file, "signer"), shard.verifying_key)) {
    file.damaged("its signer is not a key");
  }
  return shard;
}

}  // namespace

Envelope::Envelope(FileReader file) : state_(std::make_shared<State>(file.name())) {
  state_->file.emplace(std::move(file));
}

Envelope::Envelope(ByteView bytes, const std::string& name)
    : state_(std::make_shared<State>(name)) {
  state_->bytes.assign(bytes.begin(), bytes.end());
}

Envelope::Envelope(std::shared_ptr<Parcel> parcel, const std::string& name)
    : state_(std::make_shared<State>(name)) {
  state_->parcel = std::move(parcel);
}

Envelope::Envelope(Party& sender, const MessageKind& kind, std::shared_ptr<void> body,
                   Fields fields)
    : state_(std::make_shared<State>("", &sender, &kind, std::move(body), fields)) {}

const std::string& Envelope::name() const {
  return state_->name;
}

FileReader& Envelope::file() const {
  if (!state_->file) {
    state_->is_read_from_parcel = state_->parcel != nullptr;
    state_->file.emplace(state_->parcel ? state_->parcel->open(name())
                                        : Source::from_memory(state_->bytes, name()));
  }
  return *state_->file;
}

std::string_view Envelope::kind() const {
  return state_->body ? state_->kind->name : file().header().kind;
}

std::string Envelope::sender() const {
  return state_->body ? state_->sender->name() : claimed_sender(file());
}

std::shared_ptr<Parcel> Envelope::parcel() const {
  if (!state_->parcel) {
    auto written = std::make_shared<Parcel>();
    if (state_->body) {
      written->note_digests(state_->write_body(*written));
    } else {
      write(*written);
    }
    state_->parcel = std::move(written);
  }
  return state_->parcel;
}

void Envelope::write(Sink& sink) const {
  if (state_->parcel) {
    state_->parcel->copy_to(sink);
  } else if (state_->body) {
    state_->write_body(sink);
  } else if (state_->checked) {
    state_->checked->write(sink);
  } else {
    sink.write(state_->bytes);
  }
}

PublicIdentity Envelope::check(Party& reader, const MessageKind& kind) const {
  const auto may_send = [&](std::string_view role) {
    return std::ranges::count(kind.senders, role) > 0;
  };
  const auto listed = [&] { return at_place(name(), [&] { return reader.peer(sender()); }); };
  if (state_->body) {
    if (state_->kind != &kind) {
      throw std::logic_error("a message was opened as another kind");
    }
    return listed();
  }
  file().expect(kind.name, reader.setup());
  if (file().is_protected()) {
    file().damaged("no message has a passphrase");
  }
  const bool from_shard = may_send(shard_role) && file().header().details.contains("signer");
  const PublicIdentity claimed = from_shard ? claimed_shard(file()) : listed();
  if (!may_send(claimed.role) && !may_send(any_role)) {
    throw bad_input("{}: is from {}, and only the {} may send {}", name(), claimed.name,
                    kind.senders.front(), describe_kind(kind.name));
  }
  if (!state_->checked) {
    state_->checked.emplace(
        file(), claimed,
        state_->is_read_from_parcel ? state_->parcel->digests() : std::vector<Digest>());
  } else if (state_->checked->sender().verifying_key != claimed.verifying_key) {
    throw bad_input("{}: was not signed by {}", name(), claimed.name);
  }
  // The sender sets the pace of a pipe, and may have been revoked since its header came.
  return from_shard ? claimed : listed();
}

std::shared_ptr<void> Envelope::made_here() const {
  return state_->body;
}

void Envelope::read(Party& reader, void* body, Fields fields) const {
  Wire wire(reader, *this);
  fields(body, wire);
  wire.finish();
}

const Message* Envelope::checked() const {
  return state_->checked ? &*state_->checked : nullptr;
}

}  // namespace fetool
