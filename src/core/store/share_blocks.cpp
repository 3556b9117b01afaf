#include "core/store/share_blocks.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <sodium.h>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/random/stream.hpp"
#include "core/random/system.hpp"
#include "core/store/block_gallery.hpp"

namespace fetool::store {
namespace {

// A block's chunks are its ids, its keys, a salt if it is encrypted, and then its words.
constexpr std::size_t first_word_chunk = 3;

// A chunk is still in the cache once it has been checked. Searches take four rows at a time.
std::size_t rows_per_chunk(std::size_t row_words) {
  return round_up(divide_up(std::size_t{32} << 10, row_words), 4);
}

std::string_view checked_lines(ByteView chunk, std::size_t rows, const FileReader& file) {
  const std::string_view lines = text_of(chunk);
  if (std::cmp_not_equal(std::ranges::count(lines, '\n'), rows) || !lines.ends_with('\n')) {
    file.damaged("its ids do not fit its rows");
  }
  return lines;
}

std::size_t after_lines(std::string_view lines, std::size_t count) {
  std::size_t at = 0;
  for (; count > 0; --count) {
    at = lines.find('\n', at) + 1;
  }
  return at;
}

void append_words(SecretBuffer<std::uint32_t>& words, std::span<const std::uint32_t> more) {
  words.resize(words.size() + more.size());
  std::memcpy(&words[words.size() - more.size()], more.data(), more.size_bytes());
}

// Encrypts or decrypts the chunks of one block, if it has a salt.
class BlockCipher {
 public:
  BlockCipher(const Seed& key, ByteView salt) : is_on_(!salt.empty()) {
    if (is_on_) {
      Digest digest = digest_of({label("fetool share block"), key, salt});
      std::ranges::copy(digest, key_.begin());
      wipe(digest.data(), digest.size());
    }
  }

  // The result lasts until the next call.
  std::span<const std::uint32_t> toggle(std::span<const std::uint32_t> words, std::size_t chunk) {
    if (!is_on_) {
      return words;
    }
    toggled_.resize(words.size());
    random::Stream(key_, 0, chunk)
        .fill({reinterpret_cast<std::uint8_t*>(toggled_.data()), words.size_bytes()});
    std::ranges::transform(words, toggled_, toggled_.begin(), std::bit_xor());
    return toggled_;
  }

 private:
  bool is_on_;
  Seed key_;
  SecretBuffer<std::uint32_t> toggled_;
};

}  // namespace

void ShareRows::for_each(
    std::size_t row_words,
    const std::function<void(const RowKey&, std::string_view, std::span<std::uint32_t>)>& visit) {
  if (std::cmp_not_equal(std::ranges::count(ids, '\n'), size()) ||
      words.size() != size() * row_words) {
    throw bad_input("damaged: its ids do not fit its rows");
  }
  std::size_t row = 0;
  for_each_line(ids, [&](std::string_view id) {
    visit(keys[row], id, std::span(words).subspan(row * row_words, row_words));
    ++row;
  });
}

std::size_t rows_per_share_block(std::size_t row_words) {
  return std::clamp<std::size_t>(std::bit_floor((std::size_t{1} << 20) / row_words), 4, 8192);
}

ShareBlocks::ShareBlocks(std::filesystem::path folder, Setup setup, ShareFormat format,
                         std::vector<ShareBlock> blocks)
    : folder_(std::move(folder)),
      setup_(std::move(setup)),
      format_(std::move(format)),
      blocks_(std::move(blocks)) {
  for (const ShareBlock& block : blocks_) {
    starts_.push_back(starts_.back() + block.rows);
  }
}

std::size_t ShareBlocks::longest_id() const {
  return blocks_.empty() ? 0 : std::ranges::max(blocks_, {}, &ShareBlock::longest_id).longest_id;
}

FileReader ShareBlocks::open(std::size_t block) const {
  return open_bulk_file(folder_, gallery_block_kind, setup_, blocks_[block].file);
}

void ShareBlocks::read(std::size_t first, std::size_t count, const TakeWords& take,
                       std::string* ids, std::vector<RowKey>* keys) const {
  const std::size_t per_chunk = rows_per_chunk(format_.row_words);
  while (count > 0) {
    const std::size_t block = std::ranges::upper_bound(starts_, first) - starts_.begin() - 1;
    const std::size_t rows = blocks_.at(block).rows;
    const std::size_t begin = first - starts_[block];
    const std::size_t end = std::min(begin + count, rows);
    FileReader file = open(block);
    const HeldChunks chunks = file.hold_chunks();
    if (chunks.size() != first_word_chunk + divide_up(rows, per_chunk)) {
      file.damaged("it does not have its rows");
    }
    if (ids != nullptr) {
      std::string_view lines = checked_lines(chunks[0], rows, file);
      lines.remove_prefix(after_lines(lines, begin));
      ids->append(end == rows ? lines : lines.substr(0, after_lines(lines, end - begin)));
    }
    if (keys != nullptr) {
      const auto all = chunks.numbers<RowKey>(1, rows);
      std::ranges::copy(all.subspan(begin, end - begin), std::back_inserter(*keys));
    }
    BlockCipher cipher(format_.key, chunks[2]);
    for (std::size_t at = begin; take && at < end;) {
      const std::size_t start = at - at % per_chunk;
      const std::size_t stop = std::min(start + per_chunk, end);
      const auto stored = chunks.numbers<std::uint32_t>(
          first_word_chunk + at / per_chunk, std::min(per_chunk, rows - start) * format_.row_words);
      take(cipher.toggle(stored, at / per_chunk)
               .subspan((at - start) * format_.row_words, (stop - at) * format_.row_words));
      at = stop;
    }
    first += end - begin;
    count -= end - begin;
  }
}

ShareRows ShareBlocks::load(std::size_t first, std::size_t count) const {
  ShareRows rows;
  rows.words.reserve(count * format_.row_words);
  read(first, count, [&](auto words) { append_words(rows.words, words); }, &rows.ids, &rows.keys);
  return rows;
}

std::string ShareBlocks::ids_in(std::size_t block) const {
  FileReader file = open(block);
  return std::string(checked_lines(file.fields().rest(), blocks_[block].rows, file));
}

std::vector<std::size_t> ShareBlocks::rows_of(std::string_view id) const {
  std::vector<std::vector<std::size_t>> found(blocks_.size());
  parallel_for(blocks_.size(), [&](std::size_t block, std::size_t /*worker*/) {
    std::size_t row = starts_[block];
    for_each_line(ids_in(block), [&](std::string_view line) {
      if (line == id) {
        found[block].push_back(row);
      }
      ++row;
    });
  });
  std::vector<std::size_t> rows;
  for (const std::vector<std::size_t>& some : found) {
    rows.insert(rows.end(), some.begin(), some.end());
  }
  return rows;
}

// A sum of the rows' hashes would be quicker to keep up, but anyone can find rows that cancel.
Digest ShareBlocks::roster_digest() const {
  start_sodium();
  std::array<crypto_generichash_state, 2> states{};
  std::array<Digest, 2> digests{};
  for (crypto_generichash_state& state : states) {
    crypto_generichash_init(&state, nullptr, 0, sizeof(Digest));
  }
  for (std::size_t block = 0; block < blocks_.size(); ++block) {
    FileReader file = open(block);
    for (crypto_generichash_state& state : states) {
      const ByteView chunk = file.fields().rest();
      crypto_generichash_update(&state, chunk.data(), chunk.size());
    }
  }
  for (std::size_t i = 0; i < states.size(); ++i) {
    crypto_generichash_final(&states[i], digests[i].data(), sizeof(Digest));
  }
  return digest_of({label("fetool roster"), digests[0], digests[1]});
}

void ShareWriter::add(const RowKey& key, std::string_view id,
                      std::span<const std::uint32_t> words) {
  held_.keys.push_back(key);
  held_.ids.append(id).push_back('\n');
  append_words(held_.words, words);
  longest_id_ = std::max(longest_id_, id.size());
  if (held_.size() == rows_per_block_) {
    flush();
  }
}

void ShareWriter::flush() {
  const std::int64_t file = write_(held_, [&](FileWriter& out) {
    out.chunk(bytes_of(held_.ids));
    out.chunk(bytes_of(held_.keys));
    Bytes salt(format_.encrypts ? sizeof(Seed) : 0);
    random::system_bytes(salt);
    out.chunk(salt);
    BlockCipher cipher(format_.key, salt);
    const std::size_t step = rows_per_chunk(format_.row_words) * format_.row_words;
    for (std::size_t at = 0; at < held_.words.size(); at += step) {
      const auto words =
          std::span(held_.words).subspan(at, std::min(step, held_.words.size() - at));
      out.chunk(bytes_of(cipher.toggle(words, at / step)));
    }
  });
  written_.push_back({file, held_.size(), std::exchange(longest_id_, 0), held_.keys.front()});
  held_.keys.clear();
  held_.ids.clear();
  held_.words.clear();
}

std::vector<ShareBlock> ShareWriter::finish() {
  if (held_.size() > 0) {
    flush();
  }
  return std::move(written_);
}

}  // namespace fetool::store
