#include "core/workflows/parties/key_update.hpp"

#include "core/base/text.hpp"
#include "core/store/block_gallery.hpp"

namespace fetool {
namespace {

constexpr std::string_view key_update_name = "key-update.msg";

}  // namespace

SecretBytes announce_key(const Party& maker, const StoredKey& public_key) {
  MemorySink bytes;
  MessageWriter out = maker.start_message(bytes, "new-public-key", {{"key", public_key.name}});
  out.chunk(public_key.bytes);
  out.finish();
  return bytes.take();
}

StoredKey announced_key(Party& receiver, const Message& carrier, std::string_view maker_role) {
  FileReader file = carrier.enclosed(0);
  const Message message = receiver.receive(file, "new-public-key", maker_role);
  const ByteView bytes = message.chunks()[0];
  StoredKey key{text_detail(file, "key"), {bytes.begin(), bytes.end()}};
  if (key.name != text_detail(carrier.file(), "key")) {
    carrier.file().damaged("it carries another key than it names");
  }
  return key;
}

SecretBytes publish_update(const Party& server, const std::string& name, ByteView announcement) {
  MemorySink bytes;
  MessageWriter out = server.start_message(bytes, "key-update", {{"key", name}});
  out.chunk(announcement);
  out.finish();
  OutputFile copy(server.folder() / key_update_name, {.replace = true});
  copy.write(bytes.view());
  copy.commit();
  return bytes.take();
}

void apply_update(Call& call, Party& party, const StoredKey& public_key) {
  if (is_device_role(call.workflow, party.role())) {
    replace_key(call, party, public_key);
  } else {
    erase_keys_before(call, party, public_key.name);
  }
}

Keyring device_keyring(Party& server, const Party& device, Passphrase& passphrase,
                       const std::string& name, std::string_view maker_role) {
  Keyring own(device, passphrase);
  const std::filesystem::path path = server.folder() / key_update_name;
  if (own.has(name) || !std::filesystem::exists(path)) {
    return own;
  }
  FileReader file(Source::open(path));
  return {path, announced_key(server, server.receive(file, "key-update", "server"), maker_role)};
}

void report_rekeying(const Call& call, Party& server) {
  call.console.note("re-keyed " +
                    count_of(store::BlockGallery::live_positions(server.database()), "template"));
  for (const auto& [device, revoked] : store::Devices(server.database()).list()) {
    if (!revoked && device.name != device.role) {
      call.console.warn(
          fmt::format("{} needs the new key: run `fetool gallery rekey {}` with its -k",
                      device.name, (server.folder() / key_update_name).string()));
    }
  }
}

}  // namespace fetool
