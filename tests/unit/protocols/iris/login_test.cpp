#include <algorithm>
#include <random>

#include "cli/protocols/iris/settings.hpp"
#include "core/protocols/iris/protocol.hpp"
#include "core/protocols/iris/server.hpp"
#include "core/random/system.hpp"
#include "support/isa.hpp"
#include "support/site.hpp"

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

login::Token fresh_token() {
  return login::Token::fresh(store::fresh_tag(), {});
}

// A site on disk with one person enrolled, and a client that can be made to cheat.
class IrisLogin : public ::testing::Test {
 protected:
  IrisLogin() {
    std::vector<Person> people{
        {{"alice", token.enrolment, token.enrolment, record_to_bytes(scheme, record)}}};
    server.enrol<Person>(
        {site.send("client", "server", Enrolment{[&] { return each_of(people); }})}, {});
  }

  Probe probe_with(const Template& live) {
    const Challenge challenge = server.challenge({"alice"});
    return {login::TokenSignature(token),
            challenge.tag,
            {count_bits(scheme, token, challenge.samples.at(0).padded_mask, nullptr, live)}};
  }
  Verdict decide(const Probe& probe) {
    const Verdicts verdicts = server.decide({site.send("client", "server", probe)}, {}, {});
    if (verdicts.stopped_by) {
      std::rethrow_exception(verdicts.stopped_by);
    }
    return verdicts.each.at(0);
  }

  const fetool::Setup setup =
      fetool::Setup::with_fresh_id("iris", choose_params({{"layout", "3x21x2"},
                                                          {"shifts", "4"},
                                                          {"threshold", "0.25"},
                                                          {"min-bits", "39"},
                                                          {"max-attempts", "3"}}));
  const Scheme scheme{setup};
  const Template eye = made_up_eye(1);
  const login::Token token = fresh_token();
  const Record record = make_record(scheme, token, eye);
  test::OpenSite site{protocol(), setup};
  Server& server = site.party<Server>("server");
};

TEST_F(IrisLogin, TheServerLearnsThePlainCountsAtEachRotation) {
  const Template live = made_up_eye(2);
  const auto found = compare(scheme, record, probe_with(live).counts.at(0));
  ASSERT_EQ(found.size(), 9U);
  for (int shift = -4; shift <= 4; ++shift) {
    EXPECT_EQ(found[shift + 4].overlap, count_by_hand(eye, live, shift).overlap);
    EXPECT_EQ(found[shift + 4].differing, count_by_hand(eye, live, shift).differing);
  }
}

TEST_F(IrisLogin, ATokenOfEitherExpansionServesOnEveryInstructionSet) {
  for (const bool by_aes : {false, true}) {
    login::Token made = token;
    made.expands_by_aes = by_aes;
    const Record own = make_record(scheme, made, eye);
    MemorySink bytes;
    made.write(bytes, setup, nullptr);
    FileReader file(Source::from_memory(bytes.view(), "token"));
    const login::Token stored = login::Token::read(file);
    EXPECT_EQ(stored.expands_by_aes, by_aes);
    EXPECT_EQ(own.function_secret == record.function_secret, by_aes == token.expands_by_aes);
    test::for_each_isa([&] {
      const auto found =
          compare(scheme, own, count_bits(scheme, stored, own.padded_mask, nullptr, eye));
      EXPECT_EQ(found.at(4).differing, 0U);
      EXPECT_EQ(found.at(4).overlap, count_by_hand(eye, eye, 0).overlap);
    });
  }
}

TEST_F(IrisLogin, RotationsCountUpToTheLimitAndNoFurther) {
  for (const int shift : {-5, -4, 4, 5}) {
    const Verdict verdict = decide(probe_with(rotate(eye, scheme.layout.shape, shift)));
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
    probe.counts[0].overlaps[scheme.shifts] += change;
    test::expect_error(Failure::bad_input, "no iris code could give", [&] { decide(probe); });
  }
  test::expect_error(Failure::refused, "locked", [&] { probe_with(eye); });
}

TEST_F(IrisLogin, AProbeSignedByAnotherTokenIsRefusedAtNoCost) {
  const Probe probe = probe_with(eye);
  Probe forged = probe;
  forged.token = login::TokenSignature(fresh_token());
  for (int i = 0; i < 4; ++i) {
    test::expect_error(Failure::bad_input, "not signed by the token", [&] { decide(forged); });
  }
  EXPECT_THAT(decide(probe).ids, ::testing::ElementsAre("alice"));
}

TEST_F(IrisLogin, AServerThatStaysOpenSeesWhatAnotherRemoves) {
  EXPECT_EQ(decide(probe_with(eye)).result, Verdict::match);
  EXPECT_EQ(decide(probe_with(made_up_eye(2))).result, Verdict::no_match);
  const Probe late = probe_with(eye);

  FileReader key(Source::open(site.path("server") / party_key_name));
  Server(site.site(), key).remove({{"alice"}});
  EXPECT_THROW(decide(late), Error);
  test::expect_error(Failure::bad_input, "'alice' is not enrolled", [&] { probe_with(eye); });
}

TEST_F(IrisLogin, AFurtherSampleNeedsTheTokensSignature) {
  const auto add_signed_by = [&](const login::Token& signer) {
    std::vector<Person> added{
        {{"alice", token.enrolment, store::fresh_tag(), record_to_bytes(scheme, record)}}};
    added[0].by_token = signer.signing_key().sign(added[0].digest());
    server.enrol<Person>({site.send("client", "server", Enrolment{[&] { return each_of(added); }})},
                         {store::Enrolling::add});
  };
  test::expect_error(Failure::bad_input, "not made with the token",
                     [&] { add_signed_by(fresh_token()); });
  add_signed_by(token);
  Challenge challenge = server.challenge({"alice"});
  ASSERT_EQ(challenge.samples.size(), 2);
  challenge.samples[1].tag = challenge.samples[0].tag;
  test::expect_error(Failure::bad_input, "its list of samples is impossible",
                     [&] { site.send("server", "client", challenge); });
}

TEST(IrisEnrolment, TwoOfOneEyeAreUnrelated) {
  const Scheme scheme(fetool::Setup{"iris", "0", choose_params({{"layout", "daugman"}})});
  const Template eye{SecretBytes(2048, 0), SecretBytes(2048, 1)};
  const Record first = make_record(scheme, fresh_token(), eye);
  const Record second = make_record(scheme, fresh_token(), eye);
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
  const login::Token token = fresh_token();
  expect_unrelated(make_record(scheme, token.for_sample(token.enrolment), eye).padded_code,
                   make_record(scheme, token.for_sample(store::fresh_tag()), eye).padded_code);
  EXPECT_NE(first.token_key, second.token_key);
  EXPECT_NE(first.function_secret, second.function_secret);
}

}  // namespace
}  // namespace fetool::iris
