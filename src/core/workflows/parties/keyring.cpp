#include "core/workflows/parties/keyring.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/store/people.hpp"

namespace fetool {
namespace {

std::vector<StoredKey> read_stored_keys(const HeldChunks& chunks) {
  std::vector<StoredKey> keys;
  while (keys.empty() || keys.size() < chunks.size()) {
    ByteReader in = chunks.fields(keys.size());
    std::string name = in.text();
    const ByteView bytes = in.rest();
    keys.push_back({std::move(name), {bytes.begin(), bytes.end()}});
  }
  return keys;
}

void edit_keys(Call& call, Party& party, const std::function<void(std::vector<StoredKey>&)>& edit) {
  party.rewrite_scheme_keys(call.passphrase, [&](const HeldChunks& current, ChunkWriter& out) {
    std::vector<StoredKey> keys = read_stored_keys(current);
    edit(keys);
    std::ranges::stable_sort(keys, {},
                             [](const StoredKey& key) { return generation_of(key.name); });
    for (const StoredKey& key : keys) {
      write_stored_key(out, key);
    }
  });
}

bool has_key(const std::vector<StoredKey>& keys, const std::string& name) {
  return std::ranges::count(keys, name, &StoredKey::name) > 0;
}

}  // namespace

std::string fresh_name() {
  return to_hex(store::fresh_tag());
}

std::string fresh_key_name(std::int64_t generation) {
  return fmt::format("{}-{}", generation, fresh_name());
}

std::int64_t generation_of(const std::string& key_name) {
  const auto generation = parse_integer(std::string_view(key_name).substr(0, key_name.find('-')));
  if (!generation) {
    throw bad_input("damaged: {} is not the name of a key", in_quotes(key_name));
  }
  return *generation;
}

void write_stored_key(ChunkWriter& out, const StoredKey& key) {
  out.chunk(ByteWriter().text(key.name).raw(key.bytes).view());
}

Keyring::Keyring(const Party& party, Passphrase& passphrase) : file_(party.key_file().name()) {
  const auto& path = party.key_file().source().path();
  if (!path) {
    keys_ = read_stored_keys(party.scheme_keys());
    return;
  }
  FileReader file(Source::open(*path));
  file.expect(party.key_file().header().kind, party.setup());
  file.unlock(passphrase);
  keys_ = read_stored_keys(Party(file).scheme_keys());
}

bool Keyring::has(const std::string& name) const {
  return has_key(keys_, name);
}

ByteReader Keyring::fields_of(const std::string& name) const {
  const auto found = std::ranges::find(keys_, name, &StoredKey::name);
  if (found == keys_.end()) {
    const bool outdated = generation_of(name) < generation_of(newest());
    throw bad_input("{}: has the key of generation {}, and this needs that of generation {}", file_,
                    generation_of(newest()), generation_of(name))
        .with_hint(outdated ? "the gallery has been re-keyed since; start again"
                            : "it has missed a re-keying: give it the server's key-update.msg, "
                              "or run `fetool gallery rekey` again");
  }
  return {found->bytes, file_};
}

void add_key(Call& call, Party& party, const StoredKey& key) {
  edit_keys(call, party, [&](std::vector<StoredKey>& keys) {
    if (!has_key(keys, key.name)) {
      keys.push_back(key);
    }
  });
}

void erase_keys_before(Call& call, Party& party, const std::string& name) {
  edit_keys(call, party, [&](std::vector<StoredKey>& keys) {
    if (!has_key(keys, name) && generation_of(name) >= generation_of(keys.front().name)) {
      throw bad_input("the {} does not hold the key of generation {}", party.role(),
                      generation_of(name));
    }
    std::erase_if(
        keys, [&](const StoredKey& key) { return generation_of(key.name) < generation_of(name); });
  });
}

void replace_key(Call& call, Party& party, const StoredKey& key) {
  edit_keys(call, party, [&](std::vector<StoredKey>& keys) {
    if (generation_of(keys.back().name) < generation_of(key.name)) {
      keys = {key};
    }
  });
}

}  // namespace fetool
