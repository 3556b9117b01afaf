#include "core/format/message.hpp"

#include <algorithm>

#include <sodium.h>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"

namespace fetool {
namespace {

Header naming_sender(Header header, const Identity& sender) {
  header.details["sender"] = sender.public_part().name;
  return header;
}

Digest signed_digest(const std::string& header_text, const std::vector<Digest>& chunks) {
  return digest_of({label("fetool message"), bytes_of(header_text), bytes_of(chunks)});
}

Digest sealing_context(const std::string& header_text, const PublicIdentity& sender,
                       std::uint64_t index) {
  return digest_of({label("fetool sealed chunk"), bytes_of(header_text), sender.verifying_key,
                    bytes_of(std::span(&index, 1))});
}

// libsodium's sealed box, but its one-time key follows from the contents and the sender's secret.
Bytes repeatable_box(const Identity& sender, const PublicIdentity& reader, ByteView secret) {
  Digest seed = digest_of({label("fetool box"), sender.storage_key(), reader.sealing_key, secret});
  Bytes box(secret.size() + crypto_box_SEALBYTES);
  Seed own;
  crypto_box_seed_keypair(box.data(), own.data(), seed.data());
  wipe(seed.data(), seed.size());
  ByteWriter keys;
  keys.raw(ByteView(box).first(crypto_box_PUBLICKEYBYTES)).raw(reader.sealing_key);
  std::array<std::uint8_t, crypto_box_NONCEBYTES> nonce{};
  crypto_generichash(nonce.data(), nonce.size(), keys.view().data(), keys.view().size(), nullptr,
                     0);
  if (crypto_box_easy(&box[crypto_box_PUBLICKEYBYTES], secret.data(), secret.size(), nonce.data(),
                      reader.sealing_key.data(), own.data()) != 0) {
    throw bad_input("the public key of {} is not valid", reader.name);
  }
  return box;
}

}  // namespace

Digest chunk_digest(ByteView chunk) {
  return digest_of({label("fetool chunk"), chunk});
}

MessageWriter::MessageWriter(Sink& sink, Header header, const Identity& sender)
    : sender_(sender), file_(sink, naming_sender(std::move(header), sender)) {}

void MessageWriter::chunk(ByteView bytes) {
  digests_.push_back(chunk_digest(bytes));
  file_.chunk(bytes);
}

void MessageWriter::chunks(std::span<const ByteWriter> all) {
  const std::size_t first = digests_.size();
  digests_.resize(first + all.size());
  parallel_for(all.size(), [&](std::size_t index, std::size_t /*worker*/) {
    digests_[first + index] = chunk_digest(all[index].view());
  });
  for (const ByteWriter& one : all) {
    file_.chunk(one.view());
  }
}

void MessageWriter::sealed_chunk(const PublicIdentity& reader, ByteView secret, bool repeatable) {
  ByteWriter bound;
  bound.reserve(secret.size() + sizeof(Digest));
  bound.raw(secret).raw(
      sealing_context(file_.header_text(), sender_.public_part(), digests_.size()));
  chunk(repeatable ? repeatable_box(sender_, reader, bound.view()) : reader.seal(bound.view()));
}

void MessageWriter::finish() {
  chunk(sender_.signing_key().sign(signed_digest(file_.header_text(), digests_)));
  file_.finish();
}

std::string text_detail(const FileReader& file, std::string_view name) {
  return at_place(file.name(), [&] { return text_field(file.header().details, name); });
}

std::string claimed_sender(const FileReader& file) {
  return text_detail(file, "sender");
}

Message::Message(FileReader& file, PublicIdentity sender, std::vector<Digest> digests)
    : file_(&file), sender_(std::move(sender)), chunks_(file.copy_public_chunks()) {
  ByteReader last = chunks_.fields(chunks_.size() - 1);
  last.fill(signature_);
  last.expect_end();
  chunks_.drop_last();
  const bool are_known = digests.size() == chunks_.size() + 1;
  digests.resize(chunks_.size());
  parallel_for(are_known ? 0 : digests.size(), [&](std::size_t index, std::size_t) {
    digests[index] = chunk_digest(chunks_[index]);
  });
  digest_ = signed_digest(file.header_text(), digests);
  if (!is_signed_by(sender_.verifying_key, digest_, signature_)) {
    throw bad_input("{}: has been altered, or was not signed by {}", file.name(), sender_.name);
  }
}

SecretBytes Message::unseal(std::size_t index, const Identity& reader) const {
  const Digest context = sealing_context(file_->header_text(), sender_, index);
  auto secret = reader.unseal(chunks_[index]);
  if (!secret || secret->size() < context.size() ||
      !std::ranges::equal(ByteView(*secret).last(context.size()), context)) {
    throw bad_input("{}: was not sealed to {} by {}", file_->name(), reader.public_part().name,
                    sender_.name);
  }
  secret->resize(secret->size() - context.size());
  return std::move(*secret);
}

void Message::write(Sink& sink) const {
  FileWriter copy(sink, header());
  for (std::size_t index = 0; index < chunks_.size(); ++index) {
    copy.chunk(chunks_[index]);
  }
  copy.chunk(signature_);
  copy.finish();
}

}  // namespace fetool
