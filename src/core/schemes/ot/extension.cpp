#include "core/schemes/ot/extension.hpp"

#include <algorithm>

#include "core/base/declassify.hpp"
#include "core/base/parallel.hpp"
#include "core/random/stream.hpp"
#include "core/schemes/ot/blocks.hpp"

namespace fetool::ot {
namespace {

// Of a party's seed; the base transfers have 0.
constexpr std::uint16_t for_hiding_block = 1;
constexpr std::uint16_t for_spoiling_block = 2;

Block draw_block(const Seed& seed, std::uint16_t purpose) {
  Block block{};
  fill_blocks(random::Stream(seed, purpose, 0), {&block, 1});
  return block;
}

Block block_if(std::uint64_t bit, Block block) {
  return {block.low & (0 - bit), block.high & (0 - bit)};
}

Digest matrix_digest(const Request& request, const Digest& context) {
  return digest_of({label("fetool ot matrix"), context, request.answer, bytes_of(request.matrix)});
}

Digest request_digest(const Request& request, const Digest& of_matrix) {
  return digest_of({label("fetool ot request"), of_matrix,
                    bytes_of(std::span(&request.choice_hash, 1)), bytes_of(request.column_hashes)});
}

ColumnHash check_hash(const Digest& of_matrix, std::size_t blocks) {
  std::vector<Block> challenge(blocks);
  fill_blocks(public_stream(of_matrix, 0, 0), challenge);
  return ColumnHash(challenge);
}

// A row has a bit of each column. The last block has served the check, and is dropped.
SecretBuffer<Lanes> rows_of(const Columns& columns) {
  const std::size_t height = columns.size() / base_count;
  SecretBuffer<Lanes> rows(height - 1);
  parallel_for(rows.size(), [&](std::size_t block, std::size_t /*worker*/) {
    for (std::size_t column = 0; column < base_count; ++column) {
      rows[block][column] = columns[column * height + block];
    }
    transpose(rows[block]);
  });
  return rows;
}

// A key is a row's image under AES, which is the inner call of the hash in pads.hpp.
Transfers keys_of(Transfers rows) {
  Block key{};
  fill_blocks(public_stream(rows.digest, 0, 0), {&key, 1});
  const kernels::AesSchedule schedule = kernels::expand_aes_key(key);
  SecretBuffer<Lanes> hashed(1);
  for (SecretBuffer<Lanes>& side : rows.keys) {
    for (Lanes& lanes : side) {
      hashed[0] = lanes;
      kernels::aes_hash(hashed[0], schedule);
      std::ranges::transform(lanes, hashed[0], lanes.begin(), std::bit_xor());
    }
  }
  return rows;
}

}  // namespace

Columns expand_columns(const BaseKeys& keys, std::size_t blocks) {
  Columns columns(Request::matrix_blocks(blocks));
  for (std::size_t column = 0; column < base_count; ++column) {
    fill_blocks(random::Stream(keys[column], 0, 0),
                std::span(columns).subspan(column * (blocks + 1), blocks + 1));
  }
  return columns;
}

Digest add_check(Request& request, const Columns& first_streams, std::span<const Block> choices,
                 const Digest& context) {
  const Digest of_matrix = matrix_digest(request, context);
  const ColumnHash hash = check_hash(of_matrix, choices.size() - 1);
  request.choice_hash = declassified(hash(choices.data()));
  parallel_for(base_count, [&](std::size_t column, std::size_t /*worker*/) {
    request.column_hashes[column] = declassified(hash(&first_streams[column * choices.size()]));
  });
  return request_digest(request, of_matrix);
}

Requested request_transfers(const Opening& opening, std::span<const Block> choices,
                            const Seed& seed, const Digest& context) {
  const BaseSent base = send_base(opening, seed, context);
  SecretBuffer<Block> hidden(choices.begin(), choices.end());
  hidden.push_back(draw_block(seed, for_hiding_block));
  const Columns first = expand_columns(base.keys[0], choices.size());
  const Columns second = expand_columns(base.keys[1], choices.size());

  Requested made{{base.answer, Buffer<Block>(first.size())}, {}, base.keys[0]};
  for (std::size_t start = 0; start < first.size(); start += hidden.size()) {
    for (std::size_t j = 0; j < hidden.size(); ++j) {
      made.request.matrix[start + j] = first[start + j] ^ second[start + j] ^ hidden[j];
    }
  }
  declassify(made.request.matrix.data(), first.size() * sizeof(Block));
  made.digest = add_check(made.request, first, hidden, context);
  return made;
}

Transfers receive_transfers(const BaseKeys& kept, std::size_t blocks, const Digest& digest) {
  return keys_of({digest, {rows_of(expand_columns(kept, blocks))}});
}

// Column i becomes t_i + delta_i x, for the receiver's first stream t_i and its choices x. So the
// receiver's row is the sender's where it chose 0, and that plus delta where it chose 1.
Transfers send_transfers(const Request& request, const Seed& seed, const Digest& context) {
  const BaseReceiver base(seed, context);
  const std::size_t height = request.matrix.size() / base_count;
  Columns columns = expand_columns(base.finish(request.answer), height - 1);
  const Digest of_matrix = matrix_digest(request, context);
  const ColumnHash hash = check_hash(of_matrix, height - 1);

  SecretBuffer<Block> faults(base_count);
  parallel_for(base_count, [&](std::size_t column, std::size_t /*worker*/) {
    const std::uint64_t bit = bit_of(base.choices(), column);
    for (std::size_t j = column * height; j < (column + 1) * height; ++j) {
      columns[j] = columns[j] ^ block_if(bit, request.matrix[j]);
    }
    faults[column] = hash(&columns[column * height]) ^ request.column_hashes[column] ^
                     block_if(bit, request.choice_hash);
  });
  std::uint64_t any = 0;
  for (const Block fault : faults) {
    any |= fault.low | fault.high;
  }
  const Block spoiler = block_if((any | (0 - any)) >> 63, draw_block(seed, for_spoiling_block));

  Transfers rows{request_digest(request, of_matrix), {rows_of(columns)}};
  rows.keys[1].resize(height - 1);
  const Block delta = base.choices();
  for (std::size_t block = 0; block + 1 < height; ++block) {
    for (std::size_t lane = 0; lane < block_lanes; ++lane) {
      rows.keys[0][block][lane] = rows.keys[0][block][lane] ^ spoiler;
      rows.keys[1][block][lane] = rows.keys[0][block][lane] ^ delta;
    }
  }
  return keys_of(std::move(rows));
}

}  // namespace fetool::ot
