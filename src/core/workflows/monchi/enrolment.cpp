#include <set>

#include "core/base/progress.hpp"
#include "core/base/text.hpp"
#include "core/random/system.hpp"
#include "core/schemes/bgv/encrypt.hpp"
#include "core/workflows/common/results.hpp"
#include "core/workflows/monchi/embeddings.hpp"
#include "core/workflows/monchi/gallery.hpp"
#include "core/workflows/monchi/keyring.hpp"
#include "core/workflows/monchi/messages.hpp"
#include "core/workflows/monchi/steps.hpp"
#include "core/workflows/parties/enrolment_ids.hpp"

namespace fetool::monchi {
namespace {

// The enroller's step. Every block but the last is full. Returns the ids.
std::vector<std::string> encrypt_blocks(
    Call& call, const Scheme& scheme, const bgv::PublicKey& key,
    const std::function<void(const bgv::Bundle&, std::size_t templates)>& take) {
  const bgv::Layout& layout = scheme.layout();
  return read_templates(call, scheme, [&](std::span<const std::int32_t> rows) {
    std::size_t left = rows.size() / layout.length;
    for (const bgv::Bundle& block :
         bgv::encrypt_templates(scheme.context, key, rows, random::fresh_seed())) {
      const std::size_t templates = std::min(left, layout.slots);
      take(block, templates);
      left -= templates;
    }
  });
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

std::size_t store_enrolment(const Call& call, const Scheme& scheme, Party& server, Gallery& gallery,
                            const Message& message) {
  const FileReader& file = message.file();
  gallery.require_key(file);
  const std::size_t slots = scheme.layout().slots;
  const std::size_t last = message.chunks().size() - 1;
  const auto ids = read_ids(message.unseal(last, server.identity()), file.name());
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
  // Or an old message would bring back someone who has been removed.
  if (server.database().run("INSERT OR IGNORE INTO enrolments VALUES (?)",
                            text_detail(file, "enrolment")) == 0) {
    throw refusal("{}: has been enrolled before, and is good only once", file.name());
  }
  return ids.size();
}

}  // namespace

void enroll_here(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party enroller(call, "enroller");
  Party server(call, "server");
  server.peer(enroller.name());  // Refuses one that has been revoked.
  const Keyring keyring(enroller);
  const std::string key_name = Gallery::key_name(server.database());
  // Searches go on until there is something to store, however slowly the input comes.
  std::optional<Gallery> gallery;
  std::vector<std::int64_t> starts;
  const auto ids = encrypt_blocks(
      call, scheme, keyring.public_key(scheme, key_name),
      [&](const bgv::Bundle& block, std::size_t templates) {
        if (!gallery &&
            gallery.emplace(scheme, server, store::Access::change).key_name() != key_name) {
          throw bad_input("the gallery was re-keyed meanwhile").with_hint("enrol again");
        }
        starts.push_back(gallery->add_block(block, templates));
      });
  name_templates(call, scheme, gallery.value(), starts, ids);
  gallery->commit();
  call.console.note("enrolled " + count_of(ids.size(), "template"));
}

void enroller_enroll(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party enroller(call);
  const Keyring keyring(enroller);
  MessageWriter out = enroller.start_message(
      call.output(), "enrolment", {{"key", keyring.newest()}, {"enrolment", fresh_name()}});
  ByteWriter ids;
  write_ids(ids, encrypt_blocks(
                     call, scheme, keyring.public_key(scheme, keyring.newest()),
                     [&](const bgv::Bundle& block, std::size_t) { write_bundle(out, block); }));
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
    count += store_enrolment(call, scheme, server, gallery, message);
  }
  gallery.commit();
  call.console.note("enrolled " + count_of(count, "template"));
}

void list_gallery(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party server(call);
  const store::Roster roster = Gallery(scheme, server, store::Access::read).roster();
  for (const std::string& id : roster.ids) {
    write_line(call, id, {{"id", id}});
  }
}

void remove_from_gallery(Call& call) {
  const std::set<std::string> ids(call.request.operands.begin(), call.request.operands.end());
  if (ids.empty()) {
    throw usage_error("gallery remove needs an id");
  }
  const Scheme scheme(call.params(settings_from_json));
  Party server(call);
  Gallery gallery(scheme, server, store::Access::change);
  for (const std::string& id : ids) {
    gallery.remove(id);
  }
  gallery.commit();
  const std::int64_t dead = Gallery::dead_positions(server.database());
  call.console.note(fmt::format(
      "removed {}{}", count_of(ids.size(), "template"),
      dead == 0
          ? ""
          : fmt::format("; the gallery keeps the ciphertext of {} until `fetool gallery rekey`",
                        count_of(dead, "dead position"))));
}

void check_gallery(Call& call) {
  const Scheme scheme(call.params(settings_from_json));
  Party server(call, "server");
  const Gallery gallery(scheme, server, store::Access::read);
  server.database().check_integrity();
  const store::Roster roster = gallery.roster();
  Progress progress("checking", roster.blocks.size());
  for (const store::GalleryBlock& block : roster.blocks) {
    gallery.read_block(block);
    progress.advance();
  }
  const std::int64_t dead = Gallery::dead_positions(server.database());
  write_line(call, fmt::format("ok: {} enrolled", roster.ids.size()),
             {{"ok", true},
              {"enrolled", roster.ids.size()},
              {"blocks", roster.blocks.size()},
              {"dead_positions", dead}});
}

}  // namespace fetool::monchi
