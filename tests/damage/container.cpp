#include "container.hpp"

#include <algorithm>
#include <cstring>

#include "core/base/text.hpp"
#include "core/format/frame.hpp"

namespace fetool::damage {
namespace {

constexpr std::size_t start_size = container::magic.size() + sizeof container::version;

template <class Value>
ByteView bytes_in(const Value& value) {
  return bytes_of(std::span(&value, 1));
}

class Frames {
 public:
  void add(std::string_view payload, bool last = false) {
    const container::Frame frame{number_, last ? 1U : 0U, payload.size(),
                                 container::checksum_of(bytes_of(payload), number_)};
    file_.append(container::padding_at(file_.size()), '\0');
    file_.append(text_of(bytes_in(frame))).append(payload);
    chain_ = container::chain(chain_, frame);
    ++number_;
  }
  std::string finish(const std::string& encrypted_end) {
    add(encrypted_end.empty() ? std::string(text_of(bytes_in(chain_))) : encrypted_end, true);
    return std::move(file_);
  }

 private:
  std::string file_ = std::string(container::magic).append(text_of(bytes_in(container::version)));
  std::uint32_t number_ = 0;
  std::uint64_t chain_ = 0;
};

void try_to_unseal(Container::Chunk& chunk, const std::vector<Identity>& parties) {
  for (const Identity& party : parties) {
    if (const auto opened = party.unseal(bytes_of(chunk.bytes))) {
      chunk = {std::string(text_of(*opened).substr(0, opened->size() - sizeof(Digest))), &party};
      return;
    }
  }
}

}  // namespace

bool is_container(std::string_view bytes) {
  return bytes.starts_with(container::magic);
}

Container::Container(std::string_view bytes, const std::vector<Identity>& parties) {
  for (std::size_t at = start_size; at < bytes.size();) {
    container::Frame frame{};
    at = frames.emplace_back(at + container::padding_at(at));
    std::memcpy(&frame, &bytes[at], sizeof frame);
    const std::string_view payload = bytes.substr(at + sizeof frame, frame.size);
    at += sizeof frame + frame.size;
    if (frame.number == 0) {
      header = parse_json_object(payload);
    } else if (frame.is_last == 0) {
      chunks.push_back({std::string(payload)});
    } else if (header.contains("protection")) {
      encrypted_end = payload;
    }
  }
  for (const Identity& party : parties) {
    // Each of trio's servers has a shard of the same name.
    const std::string key = to_hex(party.public_part().verifying_key);
    if (header["details"].value("sender", "") == party.public_part().name &&
        header["details"].value("signer", key) == key) {
      sender = &party;
    }
  }
  if (sender != nullptr) {
    chunks.pop_back();
    for (Chunk& chunk : chunks) {
      try_to_unseal(chunk, parties);
    }
  }
}

std::string Container::to_bytes() const {
  const std::string text = json_line(header);
  Frames file;
  file.add(text);
  std::vector<Digest> digests;
  for (const Chunk& chunk : chunks) {
    std::string_view payload = chunk.bytes;
    Bytes sealed;
    if (chunk.sealed_to != nullptr) {
      const std::uint64_t index = digests.size();
      const Digest context = digest_of({label("fetool sealed chunk"), bytes_of(text),
                                        sender->public_part().verifying_key, bytes_in(index)});
      sealed = chunk.sealed_to->public_part().seal(
          bytes_of(chunk.bytes + std::string(text_of(context))));
      payload = text_of(sealed);
    }
    file.add(payload);
    if (sender != nullptr) {
      digests.push_back(digest_of({label("fetool chunk"), bytes_of(payload)}));
    }
  }
  if (sender != nullptr) {
    file.add(text_of(sender->signing_key().sign(
        digest_of({label("fetool message"), bytes_of(text), bytes_of(digests)}))));
  }
  return file.finish(encrypted_end);
}

}  // namespace fetool::damage
