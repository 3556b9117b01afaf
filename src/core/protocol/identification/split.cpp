#include "core/protocol/identification/split.hpp"

#include <algorithm>

#include "core/base/output_file.hpp"
#include "core/base/progress.hpp"
#include "core/base/remedy.hpp"
#include "core/base/text.hpp"
#include "core/protocol/identification/shard_folder.hpp"
#include "core/store/last_split.hpp"

namespace fetool::identification {
namespace {

std::vector<ShardEntry> entries_of(const store::LastSplit& split, const store::Database& database) {
  ByteReader in(split.shards, database.path());
  return read_shard_entries(in);
}

// Every secret of a shard follows from the server's and from what the shard holds. So a shard that
// has not changed is written again byte for byte, and a lost one can be.
class ShardWriter {
 public:
  // The keys get the passphrase, if there is one.
  ShardWriter(const Party& server, const store::BlockGallery& gallery, const GalleryFormat& format,
              std::size_t shards, Passphrase* passphrase)
      : server_(server),
        gallery_(gallery),
        format_(format),
        shards_(shards),
        passphrase_(passphrase) {}

  ShardEntry write(std::size_t number, const std::filesystem::path& folder) {
    const store::Roster roster = format_.arrange(gallery_.roster_of_shard(number, shards_));
    const SecretBytes blocks = blocks_to_bytes(roster.blocks);
    const SecretBytes ids = format_.roster_to_bytes(roster);
    const Json details{
        {"party", shard_role}, {"name", shard_name(number)}, {"shard", number},
        {"shards", shards_},   {"key", gallery_.key_name()}, {"templates", roster.ids.size()}};
    const Digest contents =
        digest_of({label("fetool shard contents"), bytes_of(json_line(details)), blocks, ids});
    const Seed seed = server_.derived_seed("fetool shard", contents);
    const Identity identity(shard_name(number), std::string(shard_role), seed);
    const SecretBytes hidden = toggle_roster(ids, roster_key(server_, identity.public_part()));

    // The key comes first, as it marks the folder as one that a later split may write to.
    make_private_folder(folder);
    OutputFile file(folder / party_key_name, {.secret = true, .replace = true});
    FileWriter out(file, {"party-key", server_.setup(), details}, passphrase_, file.name());
    ByteWriter known;
    server_.identity().public_part().write(known);
    for (const ByteView chunk :
         {ByteView(seed), known.view(), ByteView(blocks), ByteView(hidden)}) {
      out.chunk(chunk);
    }
    out.finish();
    file.commit();

    std::vector<std::filesystem::path> files;
    if (const std::string keys = format_.keys_file(gallery_.key_name()); !keys.empty()) {
      files.emplace_back(keys);
    }
    for (const store::GalleryBlock& block : roster.blocks) {
      files.push_back(std::filesystem::path(store::gallery_folder) / store::bulk_name(block.file));
    }
    mirror_files(server_.folder(), folder, files);
    return {identity.public_part(), std::ssize(roster.ids), roster_digest(hidden)};
  }

 private:
  const Party& server_;
  const store::BlockGallery& gallery_;
  const GalleryFormat& format_;
  std::size_t shards_;
  Passphrase* passphrase_;
};

}  // namespace

std::size_t shards_wanted(const SplitOrder& order, const store::Database& database) {
  if (order.shards) {
    return *order.shards;
  }
  if (const auto last = store::LastSplit::of(database)) {
    return entries_of(*last, database).size();
  }
  throw usage_error("the gallery has not been split before").with_remedy(Remedy::give_shard_count);
}

std::vector<std::filesystem::path> prepare_split(const SplitOrder& order, const Setup& setup,
                                                 std::size_t shards) {
  std::vector<std::filesystem::path> surplus;
  for (std::size_t number = 0; number < most_shards; ++number) {
    if (const auto key = earlier_shard(order.target / shard_name(number), setup)) {
      if (key->is_protected() && !order.passphrase && !order.may_unprotect) {
        throw usage_error("{}: has a passphrase, which this split would take off", key->name())
            .with_remedy(Remedy::protect_shards);
      }
      if (number >= shards) {
        surplus.push_back(order.target / shard_name(number));
      }
    }
  }
  if (order.passphrase) {
    order.passphrase->new_protection(order.target);  // So that no prompt waits with the lock held.
  }
  return surplus;
}

Split split_gallery(Party& server, const GalleryFormat& format, const SplitOrder& order,
                    const std::function<const store::BlockGallery&()>& lock) {
  Split split{shards_wanted(order, server.database())};
  const auto surplus = prepare_split(order, server.setup(), split.shards);
  const store::BlockGallery& gallery = lock();
  std::filesystem::create_directories(order.target);
  ShardWriter writer(server, gallery, format, split.shards, order.passphrase.get());
  ByteWriter entries;
  Progress progress("splitting", split.shards);
  for (std::size_t number = 0; number < split.shards; ++number, progress.advance()) {
    const ShardEntry entry = writer.write(number, order.target / shard_name(number));
    entry.write(entries);
    split.templates += entry.templates;
    split.empty_shards += entry.templates == 0 ? 1 : 0;
  }
  if (split.templates != store::BlockGallery::live_positions(server.database())) {
    throw bad_input("{}: damaged: a position is in no block", server.database().path());
  }
  store::LastSplit::record(server.database(), gallery.revision(), entries.view());
  std::ranges::for_each(surplus, delete_shard);
  return split;
}

std::vector<ShardEntry> shards_of_last_split(Party& server, const store::BlockGallery& gallery) {
  const auto last = store::LastSplit::of(server.database());
  if (!last) {
    throw bad_input("{}: the gallery has not been split", server.folder().string())
        .with_remedy(Remedy::split_gallery);
  }
  if (last->revision != gallery.revision()) {
    throw bad_input("{}: the gallery has changed since it was split", server.folder().string())
        .with_remedy(Remedy::split_again);
  }
  return entries_of(*last, server.database());
}

Seed roster_key(const Party& server, const PublicIdentity& shard) {
  return server.derived_seed("fetool shard roster", shard.verifying_key);
}

}  // namespace fetool::identification
