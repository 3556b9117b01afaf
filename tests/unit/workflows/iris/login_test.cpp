#include <algorithm>
#include <random>

#include "cli/protocols/iris/client.hpp"
#include "cli/protocols/iris/records.hpp"
#include "cli/protocols/iris/server.hpp"
#include "cli/protocols/iris/steps.hpp"
#include "cli/protocols/iris/workflow.hpp"
#include "cli/protocols/login_options.hpp"
#include "support/support.hpp"

namespace fetool::iris {
namespace {

constexpr std::size_t rows = 3;
constexpr std::size_t columns = 21;
constexpr std::size_t cell = 2;
constexpr std::size_t code_bits = rows * columns * cell;

Template made_up_eye(unsigned seed) {
  std::mt19937 generator(seed);
  Template eye;
  for (std::size_t i = 0; i < code_bits; ++i) {
    eye.code.push_back(generator() % 2);
    eye.mask.push_back(generator() % 5 == 0 ? 0 : 1);
  }
  return eye;
}

Comparison count_by_hand(const Template& enrolled, const Template& live, int shift) {
  Comparison counts;
  for (std::size_t i = 0; i < code_bits; ++i) {
    const std::size_t column = (i / cell % columns + columns - shift) % columns;
    const std::size_t from = (i / cell / columns * columns + column) * cell + i % cell;
    if (enrolled.mask[i] == 1 && live.mask[from] == 1) {
      ++counts.overlap;
      counts.differing += enrolled.code[i] != live.code[from] ? 1 : 0;
    }
  }
  return counts;
}

class QuietConsole final : public Console {
  void note(const std::string& /*text*/) override {}
  void warn(const std::string& /*text*/) override {}
  SecretBytes ask_passphrase(const std::string& /*file*/, bool /*is_new*/) override { return {}; }
};

// A site on disk with one person enrolled, and a client that can be made to cheat.
class IrisLogin : public ::testing::Test {
 protected:
  IrisLogin() {
    SetupFolder site(folder / "site", table, setup, nullptr);
    table.create(site);
    site.commit({}, false);
    server_key.emplace(Source::open(folder / "site/server/party.key"));
    server.emplace(*server_key);
    people_of(*server).add(
        {"alice", alice.token.enrolment, record_to_bytes(protocol, alice.record)}, false);
  }

  Probe probe_with(const Template& live) {
    return answer(protocol, alice.token, start_login(protocol, *server, "alice").challenge, nullptr,
                  live);
  }
  Verdict decide(const Probe& probe) {
    return finish_login(protocol, *server, probe, [](const std::string&, Record&) {});
  }

  // Sends a probe as the real device, signed by `token`, and has the server's own step read it.
  void send_and_match(const Probe& probe, const Token& token) {
    FileReader client_key(Source::open(folder / "site/client/party.key"));
    Party client(client_key);
    const SecretBytes body = probe_to_bytes(protocol, probe);
    const Signature signature =
        token.signing_key().sign(digest_of({label("fetool iris probe"), bytes_of(setup.id),
                                            client.identity().public_part().verifying_key, body}));
    OutputFile file(folder / "p.msg", {.replace = true});
    MessageWriter message = client.start_message(file, "probe");
    message.sealed_chunk(client.peer("server"), ByteWriter().raw(signature).raw(body).view());
    message.finish();
    file.commit();

    std::deque<FileReader> keys;
    keys.emplace_back(Source::open(folder / "site/server/party.key"));
    Inputs inputs({folder / "p.msg"});
    const Request request{.output = folder / "verdict"};
    QuietConsole console;
    Call call(request, console, table, table.steps.front(), std::move(keys), std::move(inputs));
    call.open_output({});
    apart::server_match(call);
    call.commit_output();
  }

  test::TempFolder folder;
  const Workflow table = workflow();
  const fetool::Setup setup = fetool::Setup::with_fresh_id("iris", plan({{"layout", "3x21x2"},
                                                                         {"shifts", "4"},
                                                                         {"threshold", "0.25"},
                                                                         {"min-bits", "39"},
                                                                         {"max-attempts", "3"}}));
  const Protocol protocol{settings_of(setup)};
  const Template eye = made_up_eye(1);
  const Enrolment alice = enrol(protocol, eye);
  std::optional<FileReader> server_key;
  std::optional<Party> server;
};

TEST_F(IrisLogin, TheServerLearnsThePlainCountsAtEachRotation) {
  const Template live = made_up_eye(2);
  const auto found = compare(protocol, alice.record, probe_with(live));
  ASSERT_EQ(found.size(), 9U);
  for (int shift = -4; shift <= 4; ++shift) {
    EXPECT_EQ(found[shift + 4].overlap, count_by_hand(eye, live, shift).overlap);
    EXPECT_EQ(found[shift + 4].differing, count_by_hand(eye, live, shift).differing);
  }
}

TEST_F(IrisLogin, RotationsCountUpToTheLimitAndNoFurther) {
  for (const int shift : {-5, -4, 4, 5}) {
    const Verdict verdict = decide(probe_with(rotate(eye, protocol.layout.shape, shift)));
    EXPECT_EQ(verdict.score == 0.0, std::abs(shift) == 4) << shift;
  }
}

TEST_F(IrisLogin, BothLimitsAreStrict) {
  const auto showing = [&](std::size_t valid, std::size_t wrong) {
    Template live{eye.code, SecretBytes(code_bits, 0)};
    for (std::size_t i = 0, used = 0; used < valid; used += eye.mask[i++]) {
      live.mask[i] = eye.mask[i];
      live.code[i] ^= used < wrong ? 1 : 0;
    }
    return decide(probe_with(live));
  };
  EXPECT_EQ(showing(39, 0).score, std::nullopt);
  EXPECT_EQ(showing(40, 9).result, Verdict::match);
  const Verdict at_threshold = showing(40, 10);
  EXPECT_EQ(at_threshold.score, 0.25);
  EXPECT_EQ(at_threshold.result, Verdict::no_match);
}

TEST_F(IrisLogin, ImpossibleCountsAreRefusedAndCostAnAttempt) {
  for (const std::uint32_t change : {1U, -2U, 2 * static_cast<unsigned>(code_bits)}) {
    Probe probe = probe_with(eye);
    probe.overlaps[protocol.shifts] += change;
    test::expect_error(Failure::bad_input, "no iris code could give", [&] { decide(probe); });
  }
  test::expect_error(Failure::refused, "locked", [&] { probe_with(eye); });
}

TEST_F(IrisLogin, AProbeSignedByAnotherTokenIsRefusedAtNoCost) {
  const Probe probe = probe_with(eye);
  const Token other = enrol(protocol, eye).token;
  for (int i = 0; i < 4; ++i) {
    test::expect_error(Failure::bad_input, "not signed by the token",
                       [&] { send_and_match(probe, other); });
  }
  send_and_match(probe, alice.token);
  EXPECT_EQ(test::read_file(folder / "verdict"), "0\tmatch\talice\n");
}

TEST(IrisEnrolment, TwoOfOneEyeAreUnrelated) {
  const Protocol protocol(settings_of({"iris", "0", plan({{"layout", "daugman"}})}));
  const Template eye{SecretBytes(2048, 0), SecretBytes(2048, 1)};
  const Record first = enrol(protocol, eye).record;
  const Record second = enrol(protocol, eye).record;
  const auto expect_unrelated = [](const SecretBytes& a, const SecretBytes& b) {
    double equal = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
      equal += a[i] == b[i] ? 1 : 0;
    }
    EXPECT_NEAR(equal, 1024, 8 * 22.7);  // Eight deviations, as these pads are not seeded.
  };
  expect_unrelated(first.padded_code, eye.code);
  expect_unrelated(first.padded_mask, eye.mask);
  expect_unrelated(first.padded_code, first.padded_mask);
  expect_unrelated(first.padded_code, second.padded_code);
  expect_unrelated(first.padded_mask, second.padded_mask);
  EXPECT_NE(first.token_key, second.token_key);
  EXPECT_NE(first.function_secret, second.function_secret);
}

}  // namespace
}  // namespace fetool::iris
