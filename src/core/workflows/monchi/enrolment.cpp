#include "core/base/progress.hpp"
#include "core/base/text.hpp"
#include "core/random/system.hpp"
#include "core/schemes/bgv/encrypt.hpp"
#include "core/store/spool.hpp"
#include "core/workflows/monchi/embeddings.hpp"
#include "core/workflows/monchi/gallery.hpp"
#include "core/workflows/monchi/keyring.hpp"
#include "core/workflows/monchi/steps.hpp"
#include "core/workflows/parties/enrolment_ids.hpp"
#include "core/workflows/parties/key_update.hpp"
#include "core/workflows/parties/shard.hpp"

namespace fetool::monchi {
namespace {

// The enroller's step. Every block but the last is full.
void encrypt_blocks(const Scheme& scheme, const bgv::PublicKey& key,
                    std::span<const std::int32_t> rows,
                    const std::function<void(const bgv::Bundle&, std::size_t templates)>& take) {
  std::size_t left = rows.size() / scheme.layout().length;
  for (const bgv::Bundle& block :
       bgv::encrypt_templates(scheme.context, key, rows, random::fresh_seed())) {
    const std::size_t templates = std::min(left, scheme.layout().slots);
    take(block, templates);
    left -= templates;
  }
}

// `starts` has the first position of each block's templates.
void name_templates(const Call& call, const Scheme& scheme, Gallery& gallery,
                    const std::vector<std::int64_t>& starts, const std::vector<std::string>& ids) {
  const std::size_t slots = scheme.layout().slots;
  const bool replace = call.options.has(replace_option.name);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    gallery.name(starts[i / slots] + static_cast<std::int64_t>(i % slots), ids[i], replace);
  }
}

void store_enrolment(const Call& call, const Scheme& scheme, Gallery& gallery,
                     const Message& message, const std::vector<std::string>& ids) {
  const FileReader& file = message.file();
  const std::size_t slots = scheme.layout().slots;
  const std::size_t last = message.chunks().size() - 1;
  if (last != divide_up(ids.size(), slots) * chunks_per_bundle(scheme)) {
    file.damaged("its blocks do not fit its ids");
  }
  std::vector<std::int64_t> starts;
  Progress progress("enrolling", divide_up(ids.size(), slots));
  for (std::size_t first = 0; first < ids.size(); first += slots, progress.advance()) {
    starts.push_back(gallery.add_block(
        read_bundle(scheme, message.chunks(), starts.size() * chunks_per_bundle(scheme)),
        std::min(slots, ids.size() - first)));
  }
  at_place(file.name(), [&] { name_templates(call, scheme, gallery, starts, ids); });
}

}  // namespace

void enroll_here(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party enroller(call, "enroller");
  Party server(call, "server");
  store::Spool templates(server.folder(), scheme.bundles_at_once() * scheme.layout().slots *
                                              scheme.layout().length * sizeof(std::int32_t));
  const auto ids =
      read_templates(call, scheme, [&](auto rows) { templates.append(bytes_of(rows)); });

  Gallery gallery(scheme, server, store::Access::change);
  server.peer(enroller.name());  // Refuses one that has been revoked.
  const std::string name = gallery.key_name();
  const bgv::PublicKey key = public_key_of(
      scheme, device_keyring(server, enroller, call.passphrase, name, "dealer"), name);
  std::vector<std::int64_t> starts;
  Progress progress("storing", templates.batches());
  templates.drain<std::int32_t>([&](auto rows) {
    encrypt_blocks(scheme, key, rows, [&](const bgv::Bundle& block, std::size_t count) {
      starts.push_back(gallery.add_block(block, count));
    });
    progress.advance();
  });
  name_templates(call, scheme, gallery, starts, ids);
  gallery.commit();
  call.console.note("enrolled " + count_of(ids.size(), "template"));
}

void enroller_enroll(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party enroller(call);
  const Keyring keyring(enroller, call.passphrase);
  const bgv::PublicKey key = public_key_of(scheme, keyring, keyring.newest());
  MessageWriter out = enroller.start_message(
      call.output(), "enrolment", {{"key", keyring.newest()}, {"enrolment", fresh_name()}});
  ByteWriter ids;
  write_ids(ids, read_templates(call, scheme, [&](auto rows) {
              encrypt_blocks(scheme, key, rows, [&](const bgv::Bundle& block, std::size_t) {
                write_bundle(out, block);
              });
            }));
  out.sealed_chunk(enroller.peer("server"), ids.view());
  out.finish();
}

void server_enroll(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party server(call);
  std::vector<Message> messages;
  messages.reserve(call.inputs.size());
  for (Input& input : call.inputs) {
    messages.push_back(server.receive(input, "enrolment", "enroller"));
  }
  Gallery gallery(scheme, server, store::Access::change);
  std::size_t count = 0;
  for (const Message& message : messages) {
    count += gallery.admit(
        message, [&](const auto& ids) { store_enrolment(call, scheme, gallery, message, ids); });
  }
  gallery.commit();
  call.console.note("enrolled " + count_of(count, "template"));
}

void list_gallery(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party server(call);
  Gallery(scheme, server, store::Access::read).list(call);
}

void remove_from_gallery(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party server(call);
  const std::size_t count = Gallery(scheme, server, store::Access::change).remove_operands(call);
  const std::int64_t dead = Gallery::dead_positions(server.database());
  call.console.note(fmt::format(
      "removed {}{}", count_of(count, "template"),
      dead == 0
          ? ""
          : fmt::format("; the gallery keeps the ciphertext of {} until `fetool gallery rekey`",
                        count_of(dead, "dead position"))));
}

void check_gallery(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party server(call, "server");
  const Gallery gallery(scheme, server, store::Access::read);
  gallery.check(call, [&](const store::GalleryBlock& block) { gallery.read_block(block); });
}

void check_shard(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  const Shard shard(call, scheme.layout().slots);
  shard.check(call, [&, open = shard.opener()](const store::GalleryBlock& block) {
    FileReader file = open(block);
    read_bundle(scheme, file.hold_chunks(), 0);
  });
}

}  // namespace fetool::monchi
