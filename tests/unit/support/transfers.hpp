#pragma once

#include "core/schemes/ot/pads.hpp"
#include "support/isa.hpp"

namespace fetool::test {

// A request in which one transfer has the other choice in these columns. Its check is made as an
// honest one is, so it passes just if the sender's secret has a 0 in each of them. The transfer is
// one that only hides the check, so nothing else can notice.
inline ot::Requested inconsistent_request(const ot::Opening& opening,
                                          std::span<const ot::Block> choices, const Digest& context,
                                          std::span<const std::size_t> columns) {
  const ot::BaseSent base = ot::send_base(opening, seed_from(77), context);
  std::vector<ot::Block> all(choices.begin(), choices.end());
  all.push_back({5, 6});
  const ot::Columns first = ot::expand_columns(base.keys[0], choices.size());
  const ot::Columns second = ot::expand_columns(base.keys[1], choices.size());
  ot::Requested made{{base.answer}, {}, base.keys[0]};
  for (std::size_t i = 0; i < first.size(); ++i) {
    made.request.matrix.push_back(first[i] ^ second[i] ^ all[i % all.size()]);
  }
  for (const std::size_t column : columns) {
    made.request.matrix[(column + 1) * all.size() - 1].low ^= 1;
  }
  made.digest = ot::add_check(made.request, first, all, context);
  return made;
}

// Both ends of honest transfers.
struct BothEnds {
  BothEnds(const ot::Plan& plan, std::span<const std::uint32_t> choices, std::uint8_t number = 2) {
    const Digest context{1};
    const ot::Requested made =
        ot::request_transfers(ot::BaseReceiver(seed_from(1), context).open(), plan.bits_of(choices),
                              seed_from(number), context);
    sent = ot::send_transfers(made.request, seed_from(1), context);
    received = ot::receive_transfers(made.kept, plan.blocks, made.digest);
  }

  ot::Transfers sent;
  ot::Transfers received;
};

}  // namespace fetool::test
