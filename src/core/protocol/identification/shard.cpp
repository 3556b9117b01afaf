#include "core/protocol/identification/shard.hpp"

#include <algorithm>

#include <sodium.h>

#include "core/base/progress.hpp"
#include "core/base/remedy.hpp"
#include "core/format/message.hpp"

namespace fetool::identification {
namespace {

// In place of a file, before the entry of a block that starts a layer.
constexpr std::int64_t next_layer = -1;

store::GalleryBlock read_block_entry(ByteReader& in, std::size_t slots_per_block) {
  store::GalleryBlock block{in.number<std::int64_t>()};
  if (block.file == next_layer) {
    block = {.file = in.number<std::int64_t>(), .starts_layer = true};
  }
  block.used = in.number<std::uint32_t>();
  const auto live = in.number<std::uint32_t>();
  if (live == 0 || live > block.used || block.used > slots_per_block) {
    in.damaged("its templates do not fit a block");
  }
  block.live.resize(live);
  in.fill(block.live);
  if (block.live.back() >= block.used ||
      std::ranges::adjacent_find(block.live, std::greater_equal()) != block.live.end()) {
    in.damaged("the slots of a block are out of order");
  }
  return block;
}

}  // namespace

std::string shard_name(std::size_t number) {
  return fmt::format("{}-{}", shard_role, number);
}

void ShardEntry::write(ByteWriter& out) const {
  identity.write(out);
  out.number(templates).raw(roster);
}

std::vector<ShardEntry> read_shard_entries(ByteReader& in) {
  std::vector<ShardEntry> entries;
  while (entries.empty() || !in.at_end()) {
    ShardEntry entry{PublicIdentity::read(in), in.number<std::int64_t>()};
    in.fill(entry.roster);
    if (entry.identity.name != shard_name(entries.size()) || entry.templates < 0 ||
        std::ssize(entries) == most_shards) {
      in.damaged("its list of shards is impossible");
    }
    entries.push_back(std::move(entry));
  }
  return entries;
}

SecretBytes toggle_roster(ByteView roster, const Seed& key) {
  start_sodium();
  SecretBytes toggled(roster.size());
  if (!roster.empty()) {
    const std::array<std::uint8_t, crypto_stream_chacha20_NONCEBYTES> nonce{};
    crypto_stream_chacha20_xor(toggled.data(), roster.data(), roster.size(), nonce.data(),
                               key.data());
  }
  return toggled;
}

Digest roster_digest(ByteView hidden) {
  return digest_of({label("fetool hidden roster"), hidden});
}

SecretBytes blocks_to_bytes(const std::vector<store::GalleryBlock>& blocks) {
  ByteWriter out;
  for (const store::GalleryBlock& block : blocks) {
    if (block.starts_layer) {
      out.number(next_layer);
    }
    out.number(block.file).number(block.used);
    out.number(static_cast<std::uint32_t>(block.live.size())).raw(bytes_of(block.live));
  }
  return out.take();
}

void check_blocks(const GalleryFormat& format, const Party& owner, const std::string& key,
                  std::span<const store::GalleryBlock> blocks, const OpenBlock& open) {
  format.check_keys(owner, key);
  Progress progress("checking", blocks.size());
  for (const store::GalleryBlock& block : blocks) {
    format.check_block(owner, open(block), block);
    progress.advance();
  }
}

Shard::Shard(Site& site, FileReader& key, std::unique_ptr<GalleryFormat> format)
    : Party(site, key), format_(std::move(format)), key_name_(text_detail(key, "key")) {
  at_place(key.name(), [&] {
    const Json& details = key.header().details;
    const std::int64_t count = integer_field(details, "shards", 1, most_shards);
    number_ = integer_field(details, "shard", 0, count - 1);
    count_ = count;
  });
  for (ByteReader in = scheme_keys().fields(0); !in.at_end();) {
    blocks_.push_back(read_block_entry(in, format_->slots_per_block()));
    templates_ += std::ssize(blocks_.back().live);
  }
}

void Shard::require_listed(const std::vector<ShardEntry>& shards, const std::string& name) const {
  if (shards.size() != count_ || shards[number_].templates != templates_ ||
      shards[number_].identity.verifying_key != identity().public_part().verifying_key) {
    throw bad_input("{}: is stale, or {} is: they come from different splits of the gallery",
                    folder().string(), name)
        .with_remedy(Remedy::copy_shards);
  }
}

OpenBlock Shard::opener() const {
  return [this, blocks = folder() / store::gallery_folder](const store::GalleryBlock& block) {
    return store::open_bulk_file(blocks, store::gallery_block_kind, setup(), block.file);
  };
}

Checked Shard::check() {
  hidden_roster();  // Reading a chunk checks it.
  check_blocks(*format_, *this, key_name_, blocks_, opener());
  return {templates_, {{"blocks", blocks_.size()}, {"shard", number_}}, name()};
}

}  // namespace fetool::identification
