// A thief who has a person's token and the whole folder of a real device, but not the eye.
#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "cli/commands/registry.hpp"
#include "core/protocols/iris/server.hpp"
#include "core/protocols/shade/client.hpp"
#include "core/protocols/shade/server.hpp"
#include "core/random/system.hpp"
#include "core/schemes/shade/field.hpp"
#include "support/site.hpp"
#include "support/transfers.hpp"

namespace fetool::shade {
namespace {

constexpr std::size_t code_bits = 512;
const Options eyes{
    {"layout", "2x128x2"}, {"shifts", "1"}, {"threshold", "0.3"}, {"min-bits", "300"}};
const Options faces{{"length", "4"}, {"metric", "euclidean"}, {"threshold", "0.5"}};

Sample made_up_eye(unsigned seed) {
  std::mt19937 generator(seed);
  Sample sample{.eye = {SecretBytes(code_bits), SecretBytes(code_bits, 1)}};
  std::ranges::generate(sample.eye.code, [&] { return generator() % 2; });
  return sample;
}

login::Token fresh_token() {
  return {store::fresh_tag(), random::fresh_seed()};
}

fetool::Setup setup_of(const std::string& scheme, const Options& options) {
  return fetool::Setup::with_fresh_id(scheme, workflow_named(scheme).choose_params(options));
}

Verdict only_verdict(const Verdicts& verdicts) {
  if (verdicts.stopped_by) {
    std::rethrow_exception(verdicts.stopped_by);
  }
  return verdicts.each.at(0);
}

// A site at which alice is enrolled, and the steps of a login one at a time. Every message is
// signed, sealed and read again.
class Door {
 public:
  Door(const Options& options, const std::vector<Sample>& samples)
      : site(*workflow_named("shade").protocol, setup_of("shade", options)) {
    std::vector<Person> people;
    for (const Sample& sample : samples) {
      const store::Tag tag = people.empty() ? token.enrolment : store::fresh_tag();
      Record record{token.signing_key().verifying_key(),
                    scheme.enrol(sample, share_seed(token, tag))};
      people.push_back({{"alice", token.enrolment, tag, record.to_bytes(table)}});
    }
    server.enrol<Person>(
        {site.send("client", "server", Enrolment{[&] { return each_of(people); }})}, {});
  }

  Verified<Challenge> challenge() {
    return site.send("server", "client", server.challenge({"alice"}));
  }
  ot::Requested request(const Verified<Challenge>& asked, const Choices& choices) {
    return ot::request_transfers(asked->opening, table.plan.bits_of(choices), random::fresh_seed(),
                                 context_of(client, asked->tag));
  }
  Probe probe(const Verified<Challenge>& asked, const Choices& choices) {
    return client.probe_of(asked->tag, request(asked, choices), choices, token, {true});
  }
  Verified<Response> evaluate(const Probe& made) {
    return site.send("server", "client", server.evaluate(site.send("client", "server", made)));
  }
  Sums add_up(const Verified<Response>& response) { return client.add_up(response, tokens); }
  Sums sums_for(const Choices& choices) { return add_up(evaluate(probe(challenge(), choices))); }
  Verdict decide(const Sums& sums) {
    return only_verdict(server.decide({site.send("client", "server", sums)}, {}, {}));
  }
  Verdict log_in(const Sample& live) { return decide(sums_for(scheme.choose(live))); }

  // Alice's failures in a row, and her attempts in this hour.
  std::pair<std::int64_t, std::int64_t> counts() {
    const store::Database& database = server.database();
    return {database.integer("SELECT coalesce(sum(count), 0) FROM failures"),
            database.integer("SELECT coalesce(sum(in_hour), 0) FROM query_counts")};
  }
  // It must fail with no score, and cost one attempt.
  void expect_caught(const Sums& sums) {
    const auto [failures, attempts] = counts();
    const Verdict verdict = decide(sums);
    EXPECT_EQ(verdict.result, Verdict::no_match);
    EXPECT_EQ(verdict.score, std::nullopt);
    EXPECT_EQ(counts(), std::pair(failures + 1, attempts + 1));
  }

  test::OpenSite site;
  Server& server = site.party<Server>("server");
  Client& client = site.party<Client>("client");
  const Scheme& scheme = scheme_of(client);
  const Table& table = scheme.table();
  login::Token token = fresh_token();
  login::TokenSource tokens{[this](const store::Tag&) { return token; }};
};

Offer first_offer(const Verified<Response>& response) {
  return response->parts().next()->offer;
}

class ShadeThief : public ::testing::Test, public Door {
 protected:
  ShadeThief() : Door(eyes, {made_up_eye(1)}) {}

  const Sample eye = made_up_eye(1);
  const Choices guess = scheme.choose(made_up_eye(2));
};

// The cheat is the same at both: to send counts of the thief's own, in place of an eye's.
TEST_F(ShadeThief, CountsOfItsOwnPassIris) {
  const fetool::Setup setup = setup_of("iris", eyes);
  const iris::Scheme lattice(setup);
  test::OpenSite old(*workflow_named("iris").protocol, setup);
  auto& keeper = old.party<iris::Server>("server");
  std::vector<iris::Person> people{
      {{"alice", token.enrolment, token.enrolment,
        iris::record_to_bytes(lattice, iris::make_record(lattice, token, eye.eye))}}};
  keeper.enrol<iris::Person>(
      {old.send("client", "server", iris::Enrolment{[&] { return each_of(people); }})}, {});

  const iris::Challenge asked = keeper.challenge({"alice"});
  const iris::Template nothing{SecretBytes(code_bits, 0), SecretBytes(code_bits, 0)};
  iris::Counts counts =
      iris::count_bits(lattice, token, asked.samples[0].padded_mask, nullptr, nothing);
  // One bit, 400 times over: as 0 at one rotation, and as 1 at the next.
  counts.overlaps[0] = counts.overlaps[1] = 400;
  for (std::size_t limb = 0; limb < lattice.parameters.primes.size(); ++limb) {
    const std::uint64_t prime = lattice.parameters.primes[limb];
    const std::uint64_t step = lattice.lattice.message_scale(limb).value;
    const ring::Residues entries = counts.ciphertext->entries(limb);
    entries[0] = static_cast<std::uint32_t>((entries[0] + 400 * step) % prime);
    entries[1] = static_cast<std::uint32_t>((entries[1] + 400 * (prime - step)) % prime);
  }
  const iris::Probe forged{login::TokenSignature(token), asked.tag, {counts}};
  const Verdict verdict =
      only_verdict(keeper.decide({old.send("client", "server", forged)}, {}, {}));
  EXPECT_EQ(verdict.result, Verdict::match);
  EXPECT_EQ(verdict.score, 0);
}

TEST_F(ShadeThief, CountsOfItsOwnFailHere) {
  EXPECT_NEAR(decide(sums_for(guess)).score.value(), 0.5, 0.1);
  Sums sums = sums_for(guess);
  // A thousand more bits that agree, which would make the distance 0.17.
  sums.masked[0][0] = table.format.add_lanes(sums.masked[0][0], 1000);
  expect_caught(sums);
  EXPECT_EQ(store::Log::read(server.database(), {}).end()[-2].detail, "forged-sum");
  EXPECT_EQ(log_in(eye).score, 0);
  EXPECT_EQ(counts(), std::pair(0L, 3L));
}

// What stops it is alpha alone, which the token and the device do not have.
TEST_F(ShadeThief, TheSameCountsWouldPassWithTheServersAlpha) {
  const Record record =
      Record::from_bytes(table, server.people().find("alice").samples[0].record, "");
  Sums sums = sums_for(guess);
  sums.masked[0][0] = table.format.add_lanes(sums.masked[0][0], 1000);
  sums.masked[0].back() =
      field::add(sums.masked[0].back(), field::multiply(record.share.alpha[0], 1000));
  EXPECT_EQ(decide(sums).result, Verdict::match);
}

// With two free bits, 180 known positions and 130 that are both 0 and 1 would show 440 bits, of
// which under 30% differ. Shown honestly, 180 are too few.
TEST_F(ShadeThief, APositionThatIsBothBitsFails) {
  Choices patch = scheme.choose(eye);
  std::fill(patch.begin() + 180, patch.end(), 0);
  EXPECT_EQ(decide(sums_for(patch)).score, std::nullopt);
  std::fill_n(patch.begin() + 180, 130, 3);
  expect_caught(sums_for(patch));

  Choices nearly = scheme.choose(eye);
  nearly.back() = 3;
  expect_caught(sums_for(nearly));
}

// If the fourth pad were the sum of the other three, it would open the sum of a position's two
// rows, and the position would count twice after all. ot_test.cpp shows that it is not.
TEST_F(ShadeThief, TheFourthChoiceDoesNotOpenBothRows) {
  Choices choices = scheme.choose(eye);
  choices[0] = 3;
  const Verified<Response> response = evaluate(probe(challenge(), choices));
  const Offer offer = first_offer(response);
  Sums sums = add_up(response);
  const std::size_t words = table.format.words();
  for (const std::uint32_t option : {1, 2}) {
    Words row(words, 0);
    table.write_rows(table.token_share(share_seed(token, token.enrolment)), {0, 1, 3}, option, row);
    table.format.add(
        row, WordView(offer).subspan((option - 1) * table.plan.batches[0].count * words, words));
    table.format.add(sums.masked[0], row);
  }
  expect_caught(sums);
}

// Each login here guesses that the first bit of the server's secret is 0. Were the secret lasting,
// all would come out alike, and 128 such logins would give it away.
TEST_F(ShadeThief, AGuessAtTheServersSecretSaysNothingOfTheNextLogin) {
  const Choices own = scheme.choose(eye);
  std::set<Verdict::Result> seen;
  for (int login = 0; login < 40 && seen.size() < 2; ++login) {
    server.unlock({{"alice"}});
    const Verified<Challenge> asked = challenge();
    const std::size_t column = 0;
    const Probe made =
        client.probe_of(asked->tag,
                        test::inconsistent_request(asked->opening, table.plan.bits_of(own),
                                                   context_of(client, asked->tag), {&column, 1}),
                        own, token, {true});
    const Verdict verdict = decide(add_up(evaluate(made)));
    seen.insert(verdict.result);
    EXPECT_EQ(counts(), std::pair(verdict.result == Verdict::match ? 0L : 1L, login + 1L));
  }
  EXPECT_EQ(seen.size(), 2);
}

TEST_F(ShadeThief, AFailedCheckIsAnsweredLikeAnyOtherAndCostsAnAttempt) {
  const Choices own = scheme.choose(eye);
  const Verified<Challenge> asked = challenge();
  std::array<std::size_t, 64> columns{};
  std::iota(columns.begin(), columns.end(), 0);
  const Probe made =
      client.probe_of(asked->tag,
                      test::inconsistent_request(asked->opening, table.plan.bits_of(own),
                                                 context_of(client, asked->tag), columns),
                      own, token, {true});
  const Verified<Response> response = evaluate(made);
  EXPECT_EQ(first_offer(response).size(), offer_words(table));
  expect_caught(add_up(response));
  test::expect_error(Failure::refused, "used already", [&] { evaluate(made); });
}

// A second answer under the same secret would give a second guess at it.
TEST_F(ShadeThief, AChallengeIsAnsweredOnceAndAReplayCostsNothing) {
  const Verified<Challenge> asked = challenge();
  const Probe first = probe(asked, guess);
  const Sums sums = add_up(evaluate(first));
  for (const Probe& again : {first, probe(asked, scheme.choose(eye))}) {
    test::expect_error(Failure::refused, "used already", [&] { evaluate(again); });
  }
  EXPECT_EQ(counts(), std::pair(0L, 0L));
  EXPECT_EQ(decide(sums).result, Verdict::no_match);
  test::expect_error(Failure::refused, "used already", [&] { decide(sums); });
  test::expect_error(Failure::refused, "used already", [&] { evaluate(first); });
  EXPECT_EQ(counts(), std::pair(1L, 1L));
}

TEST_F(ShadeThief, SumsForAChallengeThatWasNeverAnsweredAreRefused) {
  const Sums sums{
      login::TokenSignature(token), challenge()->tag, {}, {Words(table.format.words(), 0)}};
  test::expect_error(Failure::refused, "used already", [&] { decide(sums); });
}

// A copy of the server's folder answers the same challenge again. The two requests differ in one
// choice, so under the same pads and masks the two sums would differ by that position's row.
TEST_F(ShadeThief, AServerThatIsRolledBackAnswersUnderOtherPadsAndMasks) {
  const Verified<Challenge> asked = challenge();
  const Seed seed = random::fresh_seed();
  std::vector<Offer> offers;
  std::vector<Sums> sums;
  for (const std::uint32_t first_choice : {0, 1}) {
    server.database().run("UPDATE challenges SET tag = ?", asked->tag);
    Choices choices = guess;
    choices[0] = first_choice;
    const Verified<Response> response =
        evaluate(client.probe_of(asked->tag,
                                 ot::request_transfers(asked->opening, table.plan.bits_of(choices),
                                                       seed, context_of(client, asked->tag)),
                                 choices, token, {true}));
    offers.push_back(first_offer(response));
    sums.push_back(add_up(response));
  }
  for (std::size_t i = 0; i < offers[0].size(); ++i) {
    ASSERT_NE(offers[0][i], offers[1][i]);
  }
  Words difference = sums[1].masked[0];
  table.format.subtract(difference, sums[0].masked[0]);
  EXPECT_THAT(table.format.lift(difference), testing::Contains(testing::Not(testing::AnyOf(0, 1))));
  sums[1].masked = sums[0].masked;
  expect_caught(sums[1]);
}

// Whoever could alter a row on its way would see from the verdict whether the honest device chose
// it, and so read the live template. Here the server itself signs the altered row.
TEST_F(ShadeThief, AnAlteredRowWouldShowWhetherItWasChosen) {
  const Choices own = scheme.choose(eye);
  for (const std::uint32_t option : {1, 2}) {
    const Verified<Response> real = evaluate(probe(challenge(), own));
    std::vector<Response::Part> parts{*real->parts().next()};
    parts[0].offer[(option - 1) * table.plan.batches[0].count * table.format.words()] ^= 1;
    Response altered = *real;
    altered.parts = [&] { return each_of(parts); };
    EXPECT_EQ(decide(add_up(site.send("server", "client", altered))).result,
              option == own[0] ? Verdict::no_match : Verdict::match);
  }
}

TEST_F(ShadeThief, AResponseThatIsNotTheServersOrNamesAnotherProbeIsNotUsed) {
  const Verified<Challenge> asked = challenge();
  const Choices own = scheme.choose(eye);
  const auto kept_probe = [&] {
    return client.probe_of(asked->tag, request(asked, own), own, token, {false});
  };
  const Probe unsent = kept_probe();
  const Verified<Response> real = evaluate(kept_probe());
  test::expect_error(Failure::bad_input, "only the server may send",
                     [&] { site.send("client", "client", *real); });

  // The same container, with the right checksums, but one word of its offer changed.
  const SecretBytes bytes = site.bytes_from("server", *real);
  FileReader file(Source::from_memory(bytes, "response"));
  MemorySink copy;
  FileWriter out(copy, file.header());
  const HeldChunks chunks = file.hold_chunks();
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    Bytes chunk(chunks[i].begin(), chunks[i].end());
    chunk[0] ^= i == 2 ? 1 : 0;
    out.chunk(chunk);
  }
  out.finish();
  test::expect_error(Failure::bad_input, "has been altered",
                     [&] { Envelope(copy.take(), "response").open<Response>(client); });

  Response other = *real;
  other.memo = unsent.memo;
  test::expect_error(Failure::bad_input, "does not answer a probe",
                     [&] { add_up(site.send("server", "client", other)); });
  EXPECT_EQ(decide(add_up(real)).result, Verdict::match);
}

// The memo has the live template, and anyone may have recorded it.
TEST_F(ShadeThief, TheTokenAndTheFolderDoNotOpenAFinishedLogin) {
  const Verified<Challenge> asked = challenge();
  const Choices own = scheme.choose(eye);
  const Verified<Response> response =
      evaluate(client.probe_of(asked->tag, request(asked, own), own, token, {false}));
  const std::string during = test::read_file(client.database().path());
  EXPECT_EQ(during.find(text_of(bytes_of(own)).substr(0, 256)), std::string::npos);
  store::Query row = client.database().query("SELECT capture FROM sent");
  ASSERT_TRUE(row.next());
  const std::string secret(text_of(row.bytes(0)));
  row.next();

  const login::Token real = std::exchange(token, fresh_token());
  test::expect_error(Failure::bad_input, "does not answer a probe", [&] { add_up(response); });
  token = real;
  EXPECT_EQ(decide(add_up(response)).result, Verdict::match);
  site.site().run().delivered();
  EXPECT_NE(during.find(secret), std::string::npos);
  EXPECT_EQ(test::read_file(client.database().path()).find(secret), std::string::npos);
  test::expect_error(Failure::refused, "used already", [&] { add_up(response); });
}

TEST_F(ShadeThief, WithoutTheTokenNothingIsSpent) {
  const Verified<Challenge> asked = challenge();
  Probe made = probe(asked, scheme.choose(eye));
  Probe forged = made;
  forged.token = login::TokenSignature(fresh_token());
  test::expect_error(Failure::bad_input, "not signed by the token", [&] { evaluate(forged); });
  const Sums sums = add_up(evaluate(made));
  Sums unsigned_sums = sums;
  unsigned_sums.token = forged.token;
  test::expect_error(Failure::bad_input, "not signed by the token", [&] { decide(unsigned_sums); });
  EXPECT_EQ(counts(), std::pair(0L, 0L));
  EXPECT_EQ(decide(sums).result, Verdict::match);
}

TEST(ShadeThiefOfSamples, OneSampleCannotBeQuestionedAlone) {
  Door door(eyes, {made_up_eye(1), made_up_eye(2)});
  const Choices first = door.scheme.choose(made_up_eye(1));
  Sums spoiled = door.sums_for(first);
  spoiled.masked[1][0] ^= 1;
  door.expect_caught(spoiled);
  Sums shortened = door.sums_for(first);
  shortened.masked.pop_back();
  door.expect_caught(shortened);
  EXPECT_EQ(door.log_in(made_up_eye(2)).score, 0);
}

TEST(ShadeThiefOfSamples, TwoOfOneEyeShareNoPadAndNoShare) {
  Door door(eyes, {made_up_eye(1), made_up_eye(1)});
  const Verified<Response> response =
      door.evaluate(door.probe(door.challenge(), Choices(code_bits, 0)));
  std::vector<std::uint64_t> words;
  for (const Response::Part& part : response->parts()) {
    words.insert(words.end(), part.offer.begin(), part.offer.end());
  }
  for (const auto& sample : door.server.people().find("alice").samples) {
    const Share share = Record::from_bytes(door.table, sample.record, "").share;
    for (const Words& own : {share.cells, share.tags, share.alpha}) {
      words.insert(words.end(), own.begin(), own.end());
    }
  }
  EXPECT_EQ(std::set(words.begin(), words.end()).size(), words.size());
}

// If |y|^2 were a row that the device chose, it would leave that out, and x = 0 would be at 0.
TEST(ShadeThiefOfFaces, TheConstantCannotBeLeftOut) {
  Door door(faces, {{.values = {1, 0, -1, 0.5}}});
  const VectorTable table(quantiser_of(door.client.setup().params));
  const Choices origin = table.choose(std::vector<std::int64_t>(4, 0));
  EXPECT_EQ(door.decide(door.sums_for(origin)).score, 1.5);

  Sums without = door.sums_for(origin);
  Words constant(table.format.words(), 0);
  table.write_constant(table.token_share(share_seed(door.token, door.token.enrolment)), constant);
  table.format.subtract(without.masked[0], constant);
  door.expect_caught(without);

  // Nor does it help to know the constant.
  const double length = 1.5 * quantiser_of(door.client.setup().params).scale;
  Sums lowered = door.sums_for(origin);
  table.format.subtract(lowered.masked[0], Words{static_cast<std::uint64_t>(length * length), 0});
  door.expect_caught(lowered);
}

TEST(ShadeThiefOfFaces, NoBitOfABinaryCodeCanBeMasked) {
  const Sample code{.values = {1, -1, 1, 1, -1, -1, 1, -1}};
  Door door({{"length", "8"}, {"metric", "hamming"}, {"threshold", "0.25"}}, {code});
  Choices choices = door.scheme.choose(code);
  choices[3] = 0;
  door.expect_caught(door.sums_for(choices));
  EXPECT_EQ(door.log_in(code).result, Verdict::match);
}

}  // namespace
}  // namespace fetool::shade
