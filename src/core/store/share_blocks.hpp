#pragma once

#include <filesystem>
#include <functional>

#include "core/format/file_writer.hpp"
#include "core/format/sodium.hpp"
#include "core/store/bulk_files.hpp"

// The files of a gallery of secret shares. Several servers must go through their rows in one order,
// whenever each was given them, so rows are kept sorted by a key. Where blocks end may differ.
namespace fetool::store {

// The name of an enrolment, and then a row's place in it, highest byte first.
using RowKey = std::array<std::uint8_t, 32>;
constexpr std::size_t enrolment_key_bytes = 28;

// Some rows, in memory.
struct ShareRows {
  std::vector<RowKey> keys;
  std::string ids;  // A line for each.
  SecretBuffer<std::uint32_t> words;

  std::size_t size() const { return keys.size(); }
  // Bad input unless it has an id and `row_words` for each key.
  void for_each(std::size_t row_words,
                const std::function<void(const RowKey&, std::string_view id,
                                         std::span<std::uint32_t> words)>& visit);
};

template <class Visit>
void for_each_line(std::string_view lines, const Visit& visit) {
  for (std::size_t end = 0; (end = lines.find('\n')) != std::string_view::npos;
       lines.remove_prefix(end + 1)) {
    visit(lines.substr(0, end));
  }
}

struct ShareBlock {
  std::int64_t file = 0;
  std::size_t rows = 0;
  std::size_t longest_id = 0;
  RowKey first{};
};

// How a party keeps its blocks.
struct ShareFormat {
  std::size_t row_words = 1;
  Seed key;
  // Whether the words of new blocks are encrypted under the key. Reading them takes twice as long,
  // and is of use only where the key has a passphrase.
  bool encrypts = false;
};

// The rows of a full block, which is small enough to write again for each change.
std::size_t rows_per_share_block(std::size_t row_words);

// Reads some blocks as one run of rows, from any thread. Damage is bad input.
class ShareBlocks {
 public:
  using TakeWords = std::function<void(std::span<const std::uint32_t>)>;

  ShareBlocks(std::filesystem::path folder, Setup setup, ShareFormat format,
              std::vector<ShareBlock> blocks);

  const std::vector<ShareBlock>& list() const { return blocks_; }
  std::size_t rows() const { return starts_.back(); }
  std::size_t longest_id() const;

  // Gives `take` the words in place, and appends to `ids` and `keys`. Any of them may be null.
  void read(std::size_t first, std::size_t count, const TakeWords& take, std::string* ids,
            std::vector<RowKey>* keys = nullptr) const;
  ShareRows load(std::size_t first, std::size_t count) const;
  ShareRows load(std::size_t block) const { return load(starts_[block], blocks_[block].rows); }

  // The lines of one block.
  std::string ids_in(std::size_t block) const;
  // Where a person's rows are. It takes as long whether or not there are any.
  std::vector<std::size_t> rows_of(std::string_view id) const;
  // Of every key and id, in order.
  Digest roster_digest() const;

 private:
  FileReader open(std::size_t block) const;

  std::filesystem::path folder_;
  Setup setup_;
  ShareFormat format_;
  std::vector<ShareBlock> blocks_;
  std::vector<std::size_t> starts_{0};
};

// Gathers rows, which come in order, into blocks.
class ShareWriter {
 public:
  // Writes a file with these chunks, and returns its number.
  using WriteFile =
      std::function<std::int64_t(const ShareRows&, const std::function<void(FileWriter&)>& chunks)>;

  ShareWriter(ShareFormat format, std::size_t rows_per_block, WriteFile write)
      : format_(std::move(format)), rows_per_block_(rows_per_block), write_(std::move(write)) {}

  void add(const RowKey& key, std::string_view id, std::span<const std::uint32_t> words);
  // Returns all the blocks.
  std::vector<ShareBlock> finish();

 private:
  void flush();

  ShareFormat format_;
  std::size_t rows_per_block_;
  WriteFile write_;
  ShareRows held_;
  std::size_t longest_id_ = 0;
  std::vector<ShareBlock> written_;
};

}  // namespace fetool::store
