#include "core/workflows/parties/split.hpp"

#include <algorithm>

#include "core/base/progress.hpp"
#include "core/base/text.hpp"
#include "core/store/last_split.hpp"
#include "core/workflows/parties/new_passphrase.hpp"
#include "core/workflows/parties/shard_folder.hpp"

namespace fetool {
namespace {

std::vector<ShardEntry> entries_of(const store::LastSplit& split, const store::Database& database) {
  return read_shard_entries({split.shards, database.path()});
}

std::size_t shards_wanted(const Call& call, const store::Database& database) {
  if (const auto given = call.options.integer("shards", 1, most_shards)) {
    return *given;
  }
  if (const auto last = store::LastSplit::of(database)) {
    return entries_of(*last, database).size();
  }
  throw usage_error("--shards is required for the first split");
}

// Every secret of a shard follows from the server's and from what the shard holds. So a shard that
// has not changed is written again byte for byte, and a lost one can be.
class ShardWriter {
 public:
  // The keys get the passphrase, if there is one.
  ShardWriter(const Party& server, const KeyedGallery& gallery, const ShardContents& contents,
              std::size_t shards, Passphrase* passphrase)
      : server_(server),
        gallery_(gallery),
        contents_(contents),
        shards_(shards),
        passphrase_(passphrase) {}

  ShardEntry write(std::size_t number, const std::filesystem::path& folder) {
    const store::Roster roster = gallery_.roster_of_shard(number, shards_);
    const SecretBytes blocks = blocks_to_bytes(roster.blocks);
    const SecretBytes ids = contents_.roster_to_bytes(roster);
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
    if (contents_.keys_file) {
      files.emplace_back(contents_.keys_file(gallery_.key_name()));
    }
    for (const store::GalleryBlock& block : roster.blocks) {
      files.push_back(std::filesystem::path(store::gallery_folder) / store::bulk_name(block.file));
    }
    mirror_files(server_.folder(), folder, files);
    return {identity.public_part(), std::ssize(roster.ids), roster_digest(hidden)};
  }

 private:
  const Party& server_;
  const KeyedGallery& gallery_;
  const ShardContents& contents_;
  std::size_t shards_;
  Passphrase* passphrase_;
};

}  // namespace

OptionSpecs split_options() {
  return {{"shards", "N", "how many shards to make (default: as many as last time)"},
          {"new-passphrase-file", "FILE", "protect the shards' keys with this passphrase"},
          protect_option,
          no_passphrase_option};
}

void split_gallery(Call& call, Party& server, std::size_t slots_per_block,
                   const ShardContents& contents) {
  if (call.request.output.value_or("-") == "-") {
    throw usage_error("gallery split needs -o, with a folder for the shards");
  }
  const std::filesystem::path target = *call.request.output;
  if (std::filesystem::exists(target) && !std::filesystem::is_directory(target)) {
    throw usage_error("'{}' is not a folder", target.string());
  }
  const std::size_t shards = shards_wanted(call, server.database());
  const bool protect =
      wants_new_passphrase(call.options, call.keys.front().is_protected(), "the shards");
  std::vector<std::filesystem::path> surplus;
  for (std::size_t number = 0; number < most_shards; ++number) {
    if (const auto key = earlier_shard(target / shard_name(number), server.setup())) {
      if (key->is_protected() && !protect && !call.options.has(no_passphrase_option.name)) {
        throw usage_error("{}: has a passphrase, which this split would take off", key->name())
            .with_hint("give --protect, --new-passphrase-file FILE or --no-passphrase");
      }
      if (number >= shards) {
        surplus.push_back(target / shard_name(number));
      }
    }
  }

  Passphrase passphrase = passphrase_from(call.options.text("new-passphrase-file"), call.console);
  if (protect) {
    passphrase.new_protection(target);  // So that no prompt waits with the gallery locked.
  }

  const KeyedGallery gallery(server, slots_per_block, store::Access::read);
  std::filesystem::create_directories(target);
  ShardWriter writer(server, gallery, contents, shards, protect ? &passphrase : nullptr);
  ByteWriter entries;
  std::int64_t templates = 0;
  std::size_t empty = 0;
  Progress progress("splitting", shards);
  for (std::size_t number = 0; number < shards; ++number, progress.advance()) {
    const ShardEntry entry = writer.write(number, target / shard_name(number));
    entry.write(entries);
    templates += entry.templates;
    empty += entry.templates == 0 ? 1 : 0;
  }
  if (templates != KeyedGallery::live_positions(server.database())) {
    throw bad_input("{}: damaged: a position is in no block", server.database().path());
  }
  store::LastSplit::record(server.database(), gallery.revision(), entries.view());
  std::ranges::for_each(surplus, delete_shard);

  call.console.note(fmt::format("wrote {} with {} in {}", count_of(shards, "shard"),
                                count_of(templates, "template"), target.string()));
  if (empty > 0) {
    call.console.warn(fmt::format("{} got no block, and must be searched all the same",
                                  count_of(empty, "shard")));
  }
}

std::vector<ShardEntry> current_shards(Party& server, const KeyedGallery& gallery) {
  const auto last = store::LastSplit::of(server.database());
  if (!last) {
    throw bad_input("{}: the gallery has not been split", server.folder().string())
        .with_hint("`fetool gallery split --shards N` does that");
  }
  if (last->revision != gallery.revision()) {
    throw bad_input("{}: the gallery has changed since it was split", server.folder().string())
        .with_hint("run `fetool gallery split` again, and copy the shards to their hosts");
  }
  return entries_of(*last, server.database());
}

Seed roster_key(const Party& server, const PublicIdentity& shard) {
  return server.derived_seed("fetool shard roster", shard.verifying_key);
}

}  // namespace fetool
