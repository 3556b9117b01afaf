#include "core/workflows/parties/keyed_gallery.hpp"

#include <set>

#include "core/base/progress.hpp"
#include "core/input/ids.hpp"
#include "core/workflows/common/results.hpp"
#include "core/workflows/parties/keyring.hpp"

namespace fetool {

void write_ids(ByteWriter& out, std::span<const std::string> ids) {
  for (const std::string& id : ids) {
    out.raw(bytes_of(id)).number('\n');
  }
}

std::vector<std::string> read_ids(ByteView bytes, const std::string& file) {
  std::vector<std::string> ids;
  for (std::string_view rest = text_of(bytes); !rest.empty();) {
    const std::string& id = ids.emplace_back(rest.substr(0, rest.find('\n')));
    at_place(file, [&] { input::check_id(id); });
    rest.remove_prefix(std::min(id.size() + 1, rest.size()));
  }
  return ids;
}

Json KeyedGallery::facts(const store::Database& database) {
  return {{"templates", live_positions(database)},
          {"dead_positions", dead_positions(database)},
          {"key_generation", generation_of(key_name(database))}};
}

KeyedGallery::KeyedGallery(Party& server, std::size_t slots_per_block, store::Access access)
    : BlockGallery(server.database(), server.setup(), slots_per_block, access), server_(server) {}

void KeyedGallery::require_key(const FileReader& file) const {
  const std::string name = text_detail(file, "key");
  if (name != key_name()) {
    throw bad_input("{}: is under the key of generation {}, and the gallery under that of {}",
                    file.name(), generation_of(name), generation_of(key_name()))
        .with_hint(fmt::format(
            "give {} the server's key-update.msg with `fetool gallery rekey`, and encrypt again",
            claimed_sender(file)));
  }
}

std::size_t KeyedGallery::admit(
    const Message& enrolment,
    const std::function<void(const std::vector<std::string>& ids)>& store) const {
  const FileReader& file = enrolment.file();
  // The wait for the gallery's lock can be long, and the sender be revoked meanwhile.
  at_place(file.name(), [&] { server_.peer(enrolment.sender().name); });
  require_key(file);
  const auto ids =
      read_ids(enrolment.unseal(enrolment.chunks().size() - 1, server_.identity()), file.name());
  store(ids);
  // Or an old message would bring back someone who has been removed.
  if (!take_enrolment(text_detail(file, "enrolment"))) {
    throw refusal("{}: has been enrolled before, and is good only once", file.name());
  }
  return ids.size();
}

void KeyedGallery::list(Call& call) const {
  for (const std::string& id : roster().ids) {
    write_line(call, id, {{"id", id}});
  }
}

std::size_t KeyedGallery::remove_operands(const Call& call) {
  const std::set<std::string> ids(call.request.operands.begin(), call.request.operands.end());
  if (ids.empty()) {
    throw usage_error("gallery remove needs an id");
  }
  for (const std::string& id : ids) {
    remove(id);
  }
  commit();
  return ids.size();
}

void KeyedGallery::check(Call& call,
                         const std::function<void(const store::GalleryBlock&)>& read_block) const {
  server_.database().check_integrity();
  const store::Roster all = roster();
  Progress progress("checking", all.blocks.size());
  for (const store::GalleryBlock& block : all.blocks) {
    read_block(block);
    progress.advance();
  }
  write_line(call, fmt::format("ok: {} enrolled", all.ids.size()),
             {{"ok", true},
              {"enrolled", all.ids.size()},
              {"blocks", all.blocks.size()},
              {"dead_positions", dead_positions(server_.database())}});
}

}  // namespace fetool
