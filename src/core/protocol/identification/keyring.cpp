#include "core/protocol/identification/keyring.hpp"

#include <algorithm>

#include <sys/stat.h>

#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/protocol/party.hpp"
#include "core/store/people.hpp"

namespace fetool::identification {
namespace {

std::vector<StoredKey> read_stored_keys(const HeldChunks& chunks) {
  std::vector<StoredKey> keys;
  while (keys.empty() || keys.size() < chunks.size()) {
    ByteReader in = chunks.fields(keys.size());
    StoredKey& key = keys.emplace_back();
    Chunk(in).text(key.name).rest(key.bytes);
  }
  return keys;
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

void StoredKey::write(ChunkWriter& out) const {
  out.chunk(ByteWriter().text(name).raw(bytes).view());
}

Announcement Announcement::of(Party& maker, const StoredKey& public_key) {
  return {public_key.name, Envelope(maker, NewPublicKey{public_key})};
}

StoredKey Announcement::open(Party& reader) const {
  const auto announced = message.open<NewPublicKey>(reader);
  if (announced->key.name != name) {
    announced.damaged("it carries another key than it names");
  }
  return announced->key;
}

const std::vector<StoredKey>& Keyring::keys() {
  // Taken before the file is read, so that a change in between is seen next time.
  struct stat status{};
  stat(party_.key_file().name().c_str(), &status);
  const decltype(file_state_) state{static_cast<std::int64_t>(status.st_ino), status.st_ctim.tv_sec,
                                    status.st_ctim.tv_nsec};
  if (keys_.empty() || state != file_state_) {
    party_.read_scheme_keys([&](const HeldChunks& chunks) { keys_ = read_stored_keys(chunks); });
    file_state_ = state;
  }
  return keys_;
}

bool Keyring::has(const std::string& name) {
  return has_key(keys(), name);
}

ByteReader Keyring::fields_of(const std::string& name) {
  const std::string& file = party_.key_file().name();
  const auto found = std::ranges::find(keys(), name, &StoredKey::name);
  if (found == keys_.end()) {
    const std::int64_t own = generation_of(keys_.back().name);
    const Error error =
        bad_input("{}: has the key of generation {}, and this needs that of generation {}", file,
                  own, generation_of(name));
    throw generation_of(name) < own
        ? error.with_hint(
              "the gallery has been re-keyed since; start again, unless the server has been "
              "restored from before that, which makes its backup useless")
        : error.with_remedy(Remedy::catch_up_with_rekeying);
  }
  return {found->bytes, file};
}

void Keyring::edit(const std::function<void(std::vector<StoredKey>&)>& change) {
  keys_.clear();
  party_.rewrite_scheme_keys([&](const HeldChunks& current, ChunkWriter& out) {
    std::vector<StoredKey> keys = read_stored_keys(current);
    change(keys);
    std::ranges::stable_sort(keys, {},
                             [](const StoredKey& key) { return generation_of(key.name); });
    for (const StoredKey& key : keys) {
      key.write(out);
    }
  });
}

void Keyring::add(const StoredKey& key) {
  edit([&](std::vector<StoredKey>& keys) {
    if (!has_key(keys, key.name)) {
      keys.push_back(key);
    }
  });
}

void Keyring::erase_before(const std::string& name) {
  edit([&](std::vector<StoredKey>& keys) {
    if (!has_key(keys, name) && generation_of(name) >= generation_of(keys.front().name)) {
      throw bad_input("the {} does not hold the key of generation {}", party_.role(),
                      generation_of(name));
    }
    std::erase_if(
        keys, [&](const StoredKey& key) { return generation_of(key.name) < generation_of(name); });
  });
}

void Keyring::replace(const StoredKey& key) {
  edit([&](std::vector<StoredKey>& keys) {
    if (generation_of(keys.back().name) < generation_of(key.name)) {
      keys = {key};
    }
  });
}

}  // namespace fetool::identification
