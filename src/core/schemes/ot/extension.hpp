#pragma once

#include <span>

#include "core/schemes/ot/base.hpp"

// Any number of transfers from 128, by the extension of Ishai, Kilian, Nissim and Petrank (Crypto
// 2003). The roles turn round: the receiver here is the sender of the base transfers.
//
// A receiver that put other choices in some columns would learn bits of the sender's secret. The
// check against that is figure 10 of Keller, Orsini and Scholl as revised in 2022 (ePrint
// 2015/546), which is Roy's, from SoftSpokenOT (Crypto 2022). Its challenge is a hash, so it is 128
// bits wide.
//
// Transfers come in blocks of 128. Bit k of block j of the choices is that of transfer 128 j + k.
namespace fetool::ot {

// A value for each transfer of a block.
using Lanes = kernels::AesBatch;
// One column after another, each with one more block than the choices have.
using Columns = SecretBuffer<Block>;

// The receiver's one message.
struct Request {
  Point answer{};
  Buffer<Block> matrix;  // Columns: the two streams of a base transfer, and the choices, added.
  Block choice_hash{};
  std::array<Block, base_count> column_hashes{};

  static std::size_t matrix_blocks(std::size_t blocks) { return base_count * (blocks + 1); }
};

// What one side holds of the transfers.
struct Transfers {
  Digest digest{};  // Of the context and the whole request.
  // By choice, and then by block. The receiver has only the keys that it chose, in the first.
  std::array<SecretBuffer<Lanes>, 2> keys;
};

struct Requested {
  Request request;
  Digest digest{};
  BaseKeys kept;  // With these and the request, anyone can read the choices.
};

// The sender's first message is that of BaseReceiver(seed, context). A seed must answer one request
// only: whether a check passes can show a bit of the secret that it gives.
Requested request_transfers(const Opening& opening, std::span<const Block> choices,
                            const Seed& seed, const Digest& context);
Transfers receive_transfers(const BaseKeys& kept, std::size_t blocks, const Digest& digest);
// If the check fails, the receiver has none of these keys. Nothing else tells, not even the time.
Transfers send_transfers(const Request& request, const Seed& seed, const Digest& context);

// The parts of request_transfers. `choices` ends with the block that hides the others in the check.
Columns expand_columns(const BaseKeys& keys, std::size_t blocks);
Digest add_check(Request& request, const Columns& first_streams, std::span<const Block> choices,
                 const Digest& context);

}  // namespace fetool::ot
