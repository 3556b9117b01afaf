#include "core/protocols/grote/gallery.hpp"

#include "core/base/parallel.hpp"
#include "core/base/progress.hpp"
#include "core/protocol/site.hpp"
#include "core/protocol/tuning.hpp"
#include "core/protocols/grote/settings.hpp"

namespace fetool::grote {
namespace {

// Each takes hundreds of megabytes while it is searched for.
constexpr std::size_t most_probes_at_once = 4;

class Format final : public identification::GalleryFormat {
 public:
  explicit Format(Site& site) : parameters_(site.params(parameters_from_json)) {}

  std::size_t slots_per_block() const override { return Layout(parameters_).block_size; }

  void check_block(const Party& owner, FileReader file,
                   const store::GalleryBlock& block) const override {
    const StoredBlock checked(scheme_of(owner), std::move(file), block);
  }

  store::Roster arrange(store::Roster roster) const override {
    return in_layers(std::move(roster));
  }

  SecretBytes roster_to_bytes(store::Roster roster) const override {
    ByteWriter out;
    Chunk chunk(out);
    Roster::of(parameters_, std::move(roster)).fields(chunk);
    return out.take();
  }

  std::string keys_file(const std::string& key) const override { return search_keys_file(key); }

  void check_keys(const Party& owner, const std::string& key) const override {
    StoredSearchKeys(owner, key).unpack();
  }

 private:
  Parameters parameters_;
};

void check_residues(const Scheme& scheme, ring::ConstResidues block, const FileReader& file) {
  const std::size_t degree = scheme.context.degree();
  for (std::size_t limb = 0; limb < block.size() / degree; ++limb) {
    if (!scheme.context.ring()[limb % scheme.context.top()].holds(
            block.subspan(limb * degree, degree))) {
      file.damaged("a residue is out of range");
    }
  }
}

}  // namespace

std::unique_ptr<identification::GalleryFormat> gallery_format(Site& site) {
  return std::make_unique<Format>(site);
}

StoredBlock::StoredBlock(const Scheme& scheme, FileReader opened, const store::GalleryBlock& entry)
    : file(std::move(opened)),
      chunks(file.hold_chunks()),
      block{chunks.numbers<std::uint32_t>(0, scheme.block_words()),
            std::vector<bool>(scheme.layout.block_size)} {
  check_residues(scheme, block.words, file);
  for (const std::uint32_t slot : entry.live) {
    block.live[slot] = true;
  }
}

void write_block(FileWriter& out, const Scheme& scheme, FileReader* earlier,
                 const std::vector<ckks::Sample>& diagonals) {
  ckks::Polynomial sum(scheme.block_words(), 0);
  if (earlier != nullptr) {
    ByteReader in = earlier->fields();
    in.fill(sum);
    in.expect_end();
    earlier->finish();
    check_residues(scheme, sum, *earlier);
  }
  add_to_block(scheme, sum, diagonals);
  out.chunk(bytes_of(sum));
}

BlockSearch::BlockSearch(const Party& owner, const std::string& key, const std::string& tuning)
    : retuned_(tuning.empty() ? nullptr
                              : std::make_unique<Scheme>(
                                    parameters_from_json(tuned(owner.setup().params, tuning)))),
      scheme_(retuned_ ? *retuned_ : scheme_of(owner)),
      keys_(owner, key),
      searcher_(scheme_, keys_.keys()) {}

// Each thread takes a probe of its own, or all work on a lone one.
Pieces<ckks::Ciphertext> BlockSearch::run(Pieces<Query> queries, std::size_t count,
                                          std::span<const store::GalleryBlock> blocks,
                                          identification::OpenBlock open) {
  Progress progress("searching", count);
  if (std::exchange(has_run_, true) || count > 1) {
    prepare_for_many();
  } else if (blocks.size() > 2) {
    keys_.unpack_for_blocks();
  }
  while (count > 0) {
    const bool side_by_side = thread_count() <= std::min(count, most_probes_at_once);
    std::vector<ckks::Ciphertext> group(side_by_side ? thread_count() : 1);
    for (ckks::Ciphertext& query : group) {
      query = std::move(queries.next()->ciphertext);
    }
    count -= group.size();
    std::vector<std::vector<ckks::Ciphertext>> found = search_grids(group, blocks, open);
    for (std::vector<ckks::Ciphertext>& grids : found) {
      for (ckks::Ciphertext& grid : grids) {
        co_yield grid;
      }
      progress.advance();
    }
  }
}

std::vector<std::vector<ckks::Ciphertext>> BlockSearch::search_grids(
    const std::vector<ckks::Ciphertext>& queries, std::span<const store::GalleryBlock> blocks,
    const identification::OpenBlock& open) const {
  std::vector<Searcher::Probe> probes(queries.size());
  parallel_for(probes.size(), [&](std::size_t index, std::size_t /*worker*/) {
    probes[index] = searcher_.prepare(queries[index]);
  });
  std::vector<std::vector<ckks::Ciphertext>> found(probes.size());
  for (const auto entries : grids_of(scheme_.parameters, blocks)) {
    std::vector<Block> grid(entries.size());
    std::vector<std::optional<StoredBlock>> stored(grid.size());
    parallel_for(grid.size(), [&](std::size_t index, std::size_t /*worker*/) {
      const store::GalleryBlock& entry = entries[index];
      grid[index] = stored[index].emplace(scheme_, open(entry), entry).block;
    });
    parallel_for(probes.size(), [&](std::size_t index, std::size_t /*worker*/) {
      found[index].push_back(searcher_.search(probes[index], grid));
    });
  }
  return found;
}

}  // namespace fetool::grote
