// The container, its header, its protection, identities and messages. A file that starts with the
// magic string is read as it is. Otherwise the file is the header and the parts are the chunks,
// which get their frames and checksums here. Options:
//   --protect, --sign  encrypt the chunks; add a signature, and seal the parts called "sealed"
//   --hold             take the chunks all at once
//   --flip=N, --cut=N  damage the finished file at byte N

#include <algorithm>

#include "core/base/error.hpp"
#include "core/format/message.hpp"
#include "targets/harness.hpp"

namespace fetool::fuzz {
namespace {

using Chunks = std::vector<std::string>;

constexpr std::string_view cheap_protection =
    R"({"kdf":"argon2id","passes":1,"mebibytes":8,"salt":"000102030405060708090a0b0c0d0e0f",)"
    R"("nonce":"f0e0d0c0b0a090807060504030201000"})";

// Stretching is slow, so it is done once. Other settings get as far as asking, and no further.
struct Parties {
  Identity alice{"alice", "device", Seed()};
  Json protection = Json::parse(cheap_protection);
  bool has_asked = false;
  Passphrase passphrase{[this](const std::string& file, bool /*is_new*/) {
                          if (std::exchange(has_asked, true)) {
                            throw bad_input("{}: no passphrase", file);
                          }
                          return SecretBytes(8, 'p');
                        },
                        false};
  Seed key = passphrase.key_for(protection, "x");
};

Parties& parties() {
  static Parties parties;
  return parties;
}

template <class Number>
std::string little_endian(Number value) {
  return std::string(text_of(bytes_of(std::span(&value, 1))));
}

// From docs/formats, without FileWriter, so that the header can be any text.
std::string lay_out(const std::string& header, const Chunks& chunks, bool encrypted) {
  std::string file = std::string(container::magic) + little_endian(std::uint32_t{1});
  std::uint64_t chain = 0;
  for (std::uint32_t number = 0; number <= chunks.size() + 1; ++number) {
    const bool last = number > chunks.size();
    std::string chunk = header;
    if (number > 0) {
      chunk = last ? little_endian(chain) : chunks[number - 1];
    }
    if (number > 0 && encrypted) {
      const ChunkCipher cipher(parties().key, parties().protection, bytes_of(header));
      chunk = text_of(cipher.encrypt(bytes_of(chunk), number, last));
    }
    const std::string frame = little_endian(number) + little_endian(last ? 1U : 0U) +
                              little_endian(chunk.size()) +
                              little_endian(container::checksum_of(bytes_of(chunk), number));
    file.resize(round_up(file.size() + frame.size(), 64) - frame.size());
    file += frame + chunk;
    chain = container::checksum_of(bytes_of(frame), chain);
  }
  return file;
}

Chunks chunks_of(const Case& input) {
  const PublicIdentity& alice = parties().alice.public_part();
  const bool signs = input.options.has("sign");
  Chunks chunks;
  std::vector<Digest> digests;
  for (auto [name, bytes] : input.parts) {
    if (signs && name == "sealed") {
      bytes += text_of(digest_of({label("fetool sealed chunk"), bytes_of(input.file),
                                  alice.verifying_key, bytes_of(little_endian(chunks.size()))}));
      bytes = text_of(alice.seal(bytes_of(bytes)));
    } else if (name == "enclosed") {
      bytes = lay_out(bytes, {}, false);
    }
    digests.push_back(digest_of({label("fetool chunk"), bytes_of(bytes)}));
    chunks.push_back(bytes);
  }
  if (signs) {
    chunks.emplace_back(text_of(parties().alice.signing_key().sign(
        digest_of({label("fetool message"), bytes_of(input.file), bytes_of(digests)}))));
  }
  return chunks;
}

std::string damaged_as_asked(std::string file, const Case& input) {
  if (const auto place = input.number("flip", 0, SIZE_MAX / 2); place && !file.empty()) {
    char& byte = file[*place % file.size()];
    byte = static_cast<char>(byte ^ (1 << (*place / file.size() % 8)));
  }
  file.resize(input.number("cut", 0, file.size()).value_or(file.size()));
  return file;
}

// The fields of "details" whose names say how a scheme would ask for them.
void read_details(const Json& details) {
  if (details.contains("integer")) {
    const std::int64_t value = integer_field(details, "integer", -5, INT64_MAX);
    require(value >= -5 && static_cast<double>(value) == details["integer"].get<double>(),
            "a whole number is in range, and as written");
  }
  if (details.contains("real")) {
    const double value = real_field(details, "real", -1, 1);
    require(value >= -1 && value <= 1, "a real number is in range");
  }
  if (details.contains("words")) {
    require(Json(words_field(details, "words")) == details["words"], "words are as written");
    refuse_unknown_fields(details, {"integer", "real", "words"});
  }
}

void read_identity(ByteReader fields, std::string_view chunk) {
  const PublicIdentity identity = PublicIdentity::read(fields);
  fields.expect_end();
  for (const std::string& name : {identity.name, identity.role}) {
    require(!name.empty() && name.front() != '.' && name.front() != '-' &&
                name.find_first_of(std::string_view("/\\ \n\0", 5)) == std::string::npos,
            "a party's name is safe in a path");
  }
  ByteWriter again;
  identity.write(again);
  require(text_of(again.view()) == chunk, "an identity has one encoding");
}

void read_message(FileReader& file, const Case& input) {
  claimed_sender(file);
  const Message message(file, parties().alice.public_part());
  require(input.options.has("sign"), "a message that nobody signed is refused");
  require(message.chunks().size() == input.parts.size(), "a message has all its chunks");
  for (std::size_t index = 0; index < input.parts.size(); ++index) {
    const auto& [name, bytes] = input.parts[index];
    if (name.starts_with("seal")) {
      require(text_of(message.unseal(index, parties().alice)) == bytes && name == "sealed",
              "only what was sealed is unsealed");
    } else if (name.starts_with("enclose")) {
      FileReader(Source::from_memory(message.chunks()[index], file.name())).finish();
    } else {
      require(text_of(message.chunks()[index]) == bytes, "a message's chunks are as written");
    }
  }
  MemorySink copy;
  message.write(copy);
  FileReader again(Source::from_memory(copy.view(), file.name()));
  require(again.header_text() != file.header_text() ||
              Message(again, message.sender()).digest() == message.digest(),
          "a message can be passed on");
}

Chunks read_chunks(FileReader& file, bool held) {
  Chunks chunks;
  if (held) {
    const HeldChunks all = file.hold_chunks();
    for (std::size_t index = 0; index < all.size(); ++index) {
      const auto words = all.numbers<std::uint8_t>(index, all[index].size());
      require(reinterpret_cast<std::uintptr_t>(words.data()) % 8 == 0, "held chunks are aligned");
      chunks.emplace_back(text_of(words));
    }
    return chunks;
  }
  while (auto fields = file.next_fields()) {
    chunks.emplace_back(text_of(fields->rest()));
  }
  return chunks;
}

bool run_container(const Case& input) {
  const bool is_raw = input.file.starts_with(container::magic);
  const bool encrypted = input.options.has("protect") && !is_raw;
  const Chunks written = is_raw ? Chunks() : chunks_of(input);
  const std::string whole = is_raw ? input.file : lay_out(input.file, written, encrypted);
  const std::string bytes = damaged_as_asked(whole, input);
  const Outcome outcome = outcome_from_any_source(bytes, {}, [&](Source& source, std::string& all) {
    FileReader file(std::move(source));
    const Header& header = file.header();
    require(Json::accept(file.header_text()) && file.header_text().find('\0') == std::string::npos,
            "a header is JSON from end to end");
    file.expect(header.kind == "message" || header.kind == "identity" ? header.kind : "key",
                {header.setup.scheme, "0123", header.setup.params});
    at_place(file.name(), [&] { read_details(header.details); });
    file.unlock(parties().passphrase);
    if (header.kind == "message" && !is_raw) {
      read_message(file, input);
      return;
    }
    const Chunks chunks = read_chunks(file, input.options.has("hold"));
    require(lay_out(file.header_text(), chunks, file.is_protected()) == bytes,
            "a file that is accepted is exactly the encoding of what was read");
    for (const std::string& chunk : chunks) {
      all += chunk;
      if (header.kind == "identity") {
        read_identity({bytes_of(chunk), file.name()}, chunk);
      }
    }
  });
  require(is_raw || bytes == whole || outcome.error, "damage is noticed");
  return !outcome.error;
}

std::vector<std::string> container_seeds() {
  const auto header = [](std::string_view kind, std::string_view details, bool is_locked = false) {
    return fmt::format(
        R"({{"kind":"{}","scheme":"rlwe","setup":"0123","params":{{"n":[1,null]}},"details":{}{}{}}})",
        kind, details, is_locked ? R"(,"protection":)" : "", is_locked ? cheap_protection : "");
  };
  const std::string key = header("key", R"({"integer":785.0,"real":-5e-1,"words":[1,4294967295]})");
  const std::string chunks = "\n--part a\nfirst\n--part b\n\n--part c\nthird";
  ByteWriter identity;
  parties().alice.public_part().write(identity);
  return {key + chunks,
          "--hold --cut=9999\n" + header("key", R"({"label":"\u00e9\n","x":true})") + chunks,
          "--protect\n" + header("key", "{}", true) + chunks,
          "--protect --hold --flip=x\n" + header("key", "{}", true) + chunks,
          header("identity", "{}") + "\n--part a\n" + std::string(text_of(identity.view())),
          "--sign\n" + header("message", R"({"sender":"alice"})") + chunks +
              "\n--part sealed\nsecret\n--part enclosed\n" + key,
          lay_out(key, {"first", ""}, false),
          "--hold\n" + lay_out(header("key", "{}", true), {"first"}, true)};
}

}  // namespace

Target container_target() {
  return {"container", run_container, container_seeds};
}

}  // namespace fetool::fuzz
