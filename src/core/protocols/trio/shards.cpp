// Each server splits its own gallery. A person's shard follows from their id, so all three put the
// same rows in each, and no answer shows which of a person's templates has matched.

#include <deque>

#include "core/base/output_file.hpp"
#include "core/base/progress.hpp"
#include "core/base/remedy.hpp"
#include "core/format/frame.hpp"
#include "core/protocol/identification/shard_folder.hpp"
#include "core/protocols/trio/server.hpp"
#include "core/protocols/trio/turn.hpp"
#include "core/store/last_split.hpp"

namespace fetool::trio {
namespace {

using identification::ShardEntry;

Digest split_digest(const store::ShareGallery::State& state) {
  return digest_of({label("fetool trio split"), bytes_of(state.key), state.roster});
}

// One shard's folder. Its keys and the names of its blocks follow from what it holds, so a copy
// need only fetch what has changed. `secret` must be one that a re-keying renews.
class ShardFolder {
 public:
  ShardFolder(const Party& server, const identification::SplitOrder& order, std::size_t number,
              std::size_t shards, const store::ShareGallery::State& state, const Seed& secret)
      : server_(server),
        passphrase_(order.passphrase.get()),
        folder_(order.target / identification::shard_name(number)),
        details_({{"party", shard_role},
                  {"name", identification::shard_name(number)},
                  {"shard", number},
                  {"shards", shards},
                  {"key", state.key}}),
        digest_(split_digest(state)),
        seed_(
            seed_of({label("fetool trio shard"), secret, bytes_of(json_line(details_)), digest_})),
        block_key_(
            seed_of({label("fetool trio shard blocks"), secret, bytes_of(json_line(details_))})),
        writer_(
            {row_words(), block_key_, passphrase_ != nullptr}, rows_per_block(shards),
            [this](const auto& rows, const auto& chunks) { return write_block(rows, chunks); }) {
    // A key marks the folder as one that a later split may write to.
    make_private_folder(folder_);
    if (!std::filesystem::exists(folder_ / party_key_name)) {
      write_key({});
    }
    make_private_folder(folder_ / store::gallery_folder);
  }
  ShardFolder(const ShardFolder&) = delete;
  ShardFolder& operator=(const ShardFolder&) = delete;

  store::ShareWriter& writer() { return writer_; }

  ShardEntry finish() {
    const std::vector<store::ShareBlock> blocks = writer_.finish();
    write_key(blocks);
    ShardEntry entry{Identity(details_.at("name"), std::string(shard_role), seed_).public_part(), 0,
                     digest_};
    std::vector<std::filesystem::path> files;
    for (const store::ShareBlock& block : blocks) {
      entry.templates += static_cast<std::int64_t>(block.rows);
      files.push_back(path_of(block.file));
    }
    identification::mirror_files(folder_, folder_, files);
    return entry;
  }

 private:
  std::size_t row_words() const { return settings_of(server_).encoding.row_words(); }
  // Every shard has a block in memory at once.
  std::size_t rows_per_block(std::size_t shards) const {
    return std::max<std::size_t>(
        store::rows_per_share_block(row_words()) / std::bit_ceil(divide_up(shards, 32)), 1);
  }
  static std::filesystem::path path_of(std::int64_t file) {
    return std::filesystem::path(store::gallery_folder) / store::bulk_name(file);
  }

  std::int64_t write_block(const store::ShareRows& rows,
                           const std::function<void(FileWriter&)>& chunks) const {
    const Digest name = digest_of({bytes_of(server_.role()), bytes_of(json_line(details_)),
                                   bytes_of(rows.keys), bytes_of(rows.ids)});
    const auto number = ByteReader(name, {}).number<std::int64_t>();
    OutputFile file(folder_ / path_of(number), {.secret = true, .replace = true});
    FileWriter out(file, {std::string(store::gallery_block_kind),
                          server_.setup(),
                          {{"name", store::bulk_name(number)}}});
    chunks(out);
    out.finish();
    file.commit();
    return number;
  }

  void write_key(std::span<const store::ShareBlock> blocks) const {
    OutputFile file(folder_ / party_key_name, {.secret = true, .replace = true});
    FileWriter out(file, {"party-key", server_.setup(), details_}, passphrase_, file.name());
    ByteWriter known;
    server_.identity().public_part().write(known);
    ByteWriter list;
    for (const store::ShareBlock& block : blocks) {
      list.number(block.file).number(static_cast<std::uint32_t>(block.rows));
    }
    for (const ByteView chunk :
         {ByteView(seed_), known.view(), list.view(), ByteView(block_key_)}) {
      out.chunk(chunk);
    }
    out.finish();
    file.commit();
  }

  const Party& server_;
  Passphrase* passphrase_;
  std::filesystem::path folder_;
  Json details_;
  Digest digest_;
  Seed seed_;
  Seed block_key_;
  store::ShareWriter writer_;
};

store::ShareBlocks blocks_of_shard(const Party& shard) {
  std::vector<store::ShareBlock> blocks;
  for (ByteReader in = shard.scheme_keys().fields(0); !in.at_end();) {
    blocks.push_back({in.number<std::int64_t>(), in.number<std::uint32_t>()});
  }
  store::ShareFormat format{settings_of(shard).encoding.row_words()};
  shard.scheme_keys().fields(1).fill(format.key);
  return {shard.folder() / store::gallery_folder, shard.setup(), format, std::move(blocks)};
}

}  // namespace

identification::Split Server::split(const identification::SplitOrder& given) {
  identification::SplitOrder order = given;
  if (site().together()) {
    order.target /= role();
  }
  identification::Split made{identification::shards_wanted(order, database())};
  const auto surplus = identification::prepare_split(order, setup(), made.shards);
  take_turn(site(), store::Access::read);
  const store::ShareBlocks blocks = gallery(store::Access::read).blocks();
  std::filesystem::create_directories(order.target);
  std::deque<ShardFolder> shards;
  while (shards.size() < made.shards) {
    shards.emplace_back(*this, order, shards.size(), made.shards, state(),
                        keys_of(gallery_key()).keys.with[index_]);
  }
  Progress progress("splitting", blocks.list().size());
  for (std::size_t block = 0; block < blocks.list().size(); ++block, progress.advance()) {
    blocks.load(block).for_each(encoding().row_words(), [&](const auto& key, auto id, auto words) {
      shards[container::checksum_of(bytes_of(id), 0) % shards.size()].writer().add(key, id, words);
    });
  }
  ByteWriter entries;
  for (ShardFolder& shard : shards) {
    const ShardEntry entry = shard.finish();
    entry.write(entries);
    made.templates += entry.templates;
    made.empty_shards += entry.templates == 0 ? 1 : 0;
  }
  store::LastSplit::record(database(), 0, entries.view());
  std::ranges::for_each(surplus, identification::delete_shard);
  return made;
}

std::vector<ShardEntry> Server::current_shards() {
  const auto last = store::LastSplit::of(database());
  if (!last) {
    throw bad_input("{}: the gallery has not been split", folder().string())
        .with_remedy(Remedy::split_gallery);
  }
  ByteReader in(last->shards, database().path());
  std::vector<ShardEntry> shards = identification::read_shard_entries(in);
  if (shards.front().roster != split_digest(state())) {
    throw bad_input("{}: the gallery has changed since it was split", folder().string())
        .with_remedy(Remedy::split_again);
  }
  return shards;
}

Shard::Shard(Site& site, FileReader& key)
    : Party(site, key),
      number_(at_place(key.name(),
                       [&] {
                         return integer_field(key.header().details, "shard", 0,
                                              identification::most_shards - 1);
                       })),
      blocks_(blocks_of_shard(*this)) {}

void Shard::require_listed(const Plan& plan, const std::string& job) const {
  if (number_ >= plan.shards.size() ||
      std::cmp_not_equal(plan.shards[number_].templates, blocks_.rows()) ||
      plan.shards[number_].identity.name != name() ||
      plan.shards[number_].identity.verifying_key != identity().public_part().verifying_key) {
    throw bad_input("{}: is stale, or {} is: they come from different splits of the gallery",
                    folder().string(), job)
        .with_remedy(Remedy::copy_shards);
  }
}

Evaluation Shard::evaluate(const Verified<Job>& job) {
  const auto plan = job->plan.open<Plan>(*this);
  const Encoding& encoding = settings_of(*this).encoding;
  Words bits(plan->search.slicing.probes * encoding.probe_words());
  if (job->sealed_probes.size() != bytes_of(bits).size() ||
      job->keys.size() != plan->shards.size()) {
    job.damaged("its probes do not fit its plan");
  }
  toggle(job->sealed_probes, {job->probe_key, 0, 0});
  ByteReader(job->sealed_probes, job.name()).fill(bits);
  const Keys keys{server_of(plan.sender().role), job->keys[number_].with};
  Evaluation made =
      evaluate_rows(encoding, plan->search.part(number_, blocks_.rows()), plan->tests, keys, bits,
                    [this](const auto&... range) { blocks_.read(range...); });
  made.plan = job->plan;
  return made;
}

Checked Shard::check() {
  std::string ids;
  std::vector<store::RowKey> keys;
  blocks_.read(0, blocks_.rows(), [](auto /*words*/) {}, &ids, &keys);
  return {static_cast<std::int64_t>(blocks_.rows()),
          {{"blocks", blocks_.list().size()}, {"shard", number_}},
          name()};
}

}  // namespace fetool::trio
