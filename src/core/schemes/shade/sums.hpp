#pragma once

#include <optional>

#include "core/schemes/shade/table.hpp"

// The device adds up its chosen rows of both shares, and sees neither a row of the server's nor
// the sum. As in Gilboa's multiplication (Crypto 1999), each choice i gives it r_i plus a row, for
// a uniform r_i. A last row turns the sum of the r_i into a mask that the server can make again.
//
// `sample` numbers the tables that one request is answered for.
namespace fetool::shade {

// For each batch, the rows of each option but 0, under their pads. Then the last row.
using Offer = Buffer<std::uint64_t>;

std::size_t offer_words(const Table& table);

// `mask_seed` is secret, and must differ with the transfers' digest.
Offer make_offer(const Table& table, const Share& server, const ot::Transfers& sent,
                 std::uint16_t sample, const Seed& mask_seed);

// One row: the sum, with its tag, under the mask.
Words add_up(const Table& table, const Share& token, const ot::Transfers& received,
             std::uint16_t sample, const Choices& choices, const Offer& offer);

// Nothing if the tag does not fit. Any other sum than that of the choices has a chance of 2^-60.
std::optional<Counters> open_sum(const Table& table, const Share& server, std::uint16_t sample,
                                 const Seed& mask_seed, Words masked);

}  // namespace fetool::shade
