#include "constant_time/watch.hpp"
#include "core/random/system.hpp"
#include "core/schemes/shade/code_table.hpp"
#include "core/schemes/shade/sums.hpp"
#include "core/schemes/shade/vector_table.hpp"

namespace fetool::watch {

// One request serves both tables, whose choices stand one after the other.
void shade_login() {
  using namespace shade;
  const Seed token = random::fresh_seed();
  const Seed transfers = random::fresh_seed();
  const Seed masks = random::fresh_seed();
  const Digest context{};

  step("shade: enrol a code");
  const CodeTable codes({2, 9, 2}, 1);
  const SecretBytes bits(36, 1);
  const iris::Template eye{concealed(bits), concealed(bits)};
  const Share code_share = codes.server_share(codes.tabulate(eye, random::fresh_seed()), token);
  expect_secret(code_share.cells);
  expect_secret(code_share.tags);

  step("shade: enrol a vector");
  VectorTable vectors(
      embedding::choose_quantiser({embedding::Metric::euclidean, 1}, 2, 0.01, 1024));
  const auto entries = concealed(std::vector<std::int64_t>{-7, 5});
  const Share vector_share =
      vectors.server_share(vectors.tabulate(entries, random::fresh_seed()), token);
  expect_secret(vector_share.tags);

  step("shade: open the base transfers");
  const ot::BaseReceiver base(transfers, context);
  const ot::Opening opening = base.open();
  expect_secret(std::array{base.choices()});

  step("shade: request");
  const Choices code_choices = CodeTable::choose(eye);
  const Choices vector_choices = vectors.choose(entries);
  SecretBuffer<ot::Block> chosen = codes.plan.bits_of(code_choices);
  for (const ot::Block block : vectors.plan.bits_of(vector_choices)) {
    chosen.push_back(block);
  }
  for (ot::Batch& batch : vectors.plan.batches) {
    batch.first_block += codes.plan.blocks;
  }
  const ot::Requested asked = ot::request_transfers(opening, chosen, random::fresh_seed(), context);
  expect_secret(asked.kept);

  step("shade: check the request");
  const ot::Transfers sent = ot::send_transfers(asked.request, transfers, context);
  expect_secret(sent.keys[1]);

  step("shade: receive");
  const ot::Transfers received = ot::receive_transfers(asked.kept, chosen.size(), asked.digest);
  expect_secret(received.keys[0]);

  const auto sum_rows = [&](const Table& table, const Share& server, const Choices& choices) {
    step("shade: offer");
    const Offer offer = make_offer(table, server, sent, 0, masks);
    publish(offer);

    step("shade: add up");
    const shade::Words masked =
        add_up(table, table.token_share(token), received, 0, choices, offer);
    publish(masked);

    step("shade: check the tag");
    expect_secret(open_sum(table, server, 0, masks, masked).value());
  };
  sum_rows(codes, code_share, code_choices);
  sum_rows(vectors, vector_share, vector_choices);
}

}  // namespace fetool::watch
