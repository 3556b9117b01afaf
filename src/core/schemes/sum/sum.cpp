#include "core/schemes/sum/sum.hpp"

#include <cstring>
#include <stdexcept>

#include "core/base/declassify.hpp"
#include "core/base/parallel.hpp"
#include "core/format/sodium.hpp"
#include "core/random/stream.hpp"

namespace fetool::sum {
namespace {

using Check = std::uint64_t;

constexpr std::uint16_t pad_purpose = 1;
// Below this much keystream, a thread costs more than it saves.
constexpr std::size_t bytes_per_task = std::size_t{1} << 20;

Seed seed_from(std::initializer_list<ByteView> parts) {
  Digest digest = digest_of(parts);
  Seed seed;
  std::ranges::copy(digest, seed.begin());
  wipe(digest.data(), digest.size());
  return seed;
}

template <class Word>
Word word_at(const std::uint8_t* words, std::size_t index) {
  Word word;
  std::memcpy(&word, words + index * sizeof word, sizeof word);
  return word;
}

template <class Word>
void add_word(std::uint8_t* words, std::size_t index, Word term) {
  const Word total = word_at<Word>(words, index) + term;
  std::memcpy(words + index * sizeof total, &total, sizeof total);
}

// Calls `work` with a zero of the words' type.
template <class Work>
void with_word(const Parameters& parameters, Work work) {
  if (parameters.word_size() == sizeof(std::uint32_t)) {
    work(std::uint32_t{});
  } else {
    work(std::uint64_t{});
  }
}

// The factors are odd, so a change to any one value changes it.
Check check_of(std::span<const std::int64_t> values) {
  Check check = 0;
  for (std::size_t j = 0; j < values.size(); ++j) {
    check += (2 * j + 1) * static_cast<std::uint64_t>(values[j]);
  }
  return check;
}

void require_size(const Parameters& parameters, ByteView block, std::size_t values) {
  if (block.size() != sizeof(Check) + values * parameters.word_size()) {
    throw std::invalid_argument("sum: a block of the wrong size");
  }
}

}  // namespace

Seed client_secret(const Seed& master, std::size_t client) {
  const std::array<std::uint64_t, 1> number{client};
  return seed_from({label("fetool-sum-client-v1"), master, bytes_of(number)});
}

Seed pad_seed(const Seed& client_secret, std::string_view setup, std::string_view label) {
  return seed_from(
      {fetool::label("fetool-sum-pad-v1"), client_secret, bytes_of(setup), bytes_of(label)});
}

SecretBytes encrypt_block(const Parameters& parameters, const Seed& pad, std::size_t index,
                          std::span<const std::int64_t> x) {
  SecretBytes block(parameters.size_of(index));
  require_size(parameters, block, x.size());
  random::Stream(pad, pad_purpose, index).fill(block);
  add_word(block.data(), 0, check_of(x));
  with_word(parameters, [x, words = block.data() + sizeof(Check)]<class Word>(Word) {
#pragma omp simd
    for (std::size_t j = 0; j < x.size(); ++j) {
      add_word(words, j, static_cast<Word>(x[j]));
    }
  });
  return block;
}

void add_block(const Parameters& parameters, Block total, ByteView block) {
  with_word(parameters, [&]<class Word>(Word) {
    const std::size_t count = (total.size() - sizeof(Check)) / sizeof(Word);
    require_size(parameters, block, count);
    add_word(total.data(), 0, word_at<Check>(block.data(), 0));
    std::uint8_t* const words = total.data() + sizeof(Check);
    const std::uint8_t* const terms = block.data() + sizeof(Check);
#pragma omp simd
    for (std::size_t j = 0; j < count; ++j) {
      add_word(words, j, word_at<Word>(terms, j));
    }
  });
}

SecretBytes key_block(const Parameters& parameters, std::span<const Seed> pads, std::size_t index) {
  const std::size_t size = parameters.size_of(index);
  const std::size_t work = pads.size() * round_up(size, kernels::keystream_group);
  std::vector<SecretBytes> totals(
      std::clamp<std::size_t>(work / bytes_per_task, 1, thread_count()));
  parallel_for(totals.size(), [&](std::size_t task, std::size_t /*worker*/) {
    totals[task].assign(size, 0);
    SecretBytes pad(size);
    for (std::size_t client = task; client < pads.size(); client += totals.size()) {
      random::Stream(pads[client], pad_purpose, index).fill(pad);
      add_block(parameters, totals[task], pad);
    }
  });
  for (std::size_t task = 1; task < totals.size(); ++task) {
    add_block(parameters, totals[0], totals[task]);
  }
  return std::move(totals[0]);
}

bool open_block(const Parameters& parameters, ByteView total, ByteView key, std::size_t count,
                std::span<std::int64_t> sums) {
  require_size(parameters, total, sums.size());
  require_size(parameters, key, sums.size());
  const std::uint64_t most = count * parameters.bound;
  std::uint64_t faults = 0;
  with_word(parameters, [&]<class Word>(Word) {
    for (std::size_t j = 0; j < sums.size(); ++j) {
      sums[j] = static_cast<std::make_signed_t<Word>>(word_at<Word>(&total[sizeof(Check)], j) -
                                                      word_at<Word>(&key[sizeof(Check)], j));
      faults |= static_cast<std::uint64_t>(static_cast<std::uint64_t>(sums[j]) + most > 2 * most);
    }
  });
  faults |= word_at<Check>(total.data(), 0) - word_at<Check>(key.data(), 0) - check_of(sums);
  return declassified(faults == 0);
}

}  // namespace fetool::sum
