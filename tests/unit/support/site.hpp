#pragma once

#include "core/protocol/site.hpp"
#include "core/protocol/wire.hpp"
#include "support/support.hpp"

namespace fetool::test {

// A fresh setup of a protocol on the disk, with all its parties open, each as if it were apart.
class OpenSite {
 public:
  OpenSite(const Protocol& protocol, const Setup& setup)
      : site_(protocol, keys_, passphrase_, false) {
    SetupFolder draft(folder_ / "site", protocol.kinds(), setup, nullptr);
    protocol.create(protocol, draft);
    draft.commit({}, false);
    for (const Role& role : protocol.roles) {
      if (role.kind != Role::shard) {
        keys_.emplace_back(Source::open(path(role.name) / party_key_name));
      }
    }
  }

  std::filesystem::path path(std::string_view role) const { return folder_.path() / "site" / role; }
  Site& site() { return site_; }
  template <class Kind = Party>
  Kind& party(std::string_view role) {
    return site_.party<Kind>(role);
  }

  // The message as it would be in a file: signed and sealed.
  template <IsMessage Body>
  SecretBytes bytes_from(std::string_view sender, Body body) {
    MemorySink bytes;
    Envelope(party(sender), std::move(body)).write(bytes);
    return bytes.take();
  }
  // Takes it through those bytes.
  template <IsMessage Body>
  Verified<Body> send(std::string_view sender, std::string_view reader, Body body) {
    return Envelope(bytes_from(sender, std::move(body)), "message").open<Body>(party(reader));
  }

 private:
  TempFolder folder_;
  std::deque<FileReader> keys_;
  Passphrase passphrase_{nullptr, true};
  Site site_;
  Site::Run run_{site_};  // Steps are called directly, as parts of one long run.
};

}  // namespace fetool::test
