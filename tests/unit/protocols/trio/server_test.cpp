// What the servers do about a gate that signs whatever it likes.
#include "core/protocols/trio/server.hpp"

#include "core/protocols/trio/device.hpp"
#include "core/protocols/trio/protocol.hpp"
#include "core/store/devices.hpp"
#include "support/site.hpp"

namespace fetool::trio {
namespace {

class TrioServers : public ::testing::Test {
 protected:
  Probe honest_probe(const std::string& id = {}) {
    return site_.party<Device>("gate").encrypt({{Sample{SecretBuffer<double>(2, 1)}}}, {id});
  }

  Server& server(std::size_t index) { return site_.party<Server>(server_roles.at(index)); }

  // A's answer, if each server is given its own of these messages.
  Answer answer(const std::array<SecretBytes, server_count>& probes) {
    All<Evaluation> all;
    for (std::size_t index = 0; index < server_count; ++index) {
      const auto probe = Envelope(probes[index], "probe").open<Probe>(server(index));
      all.push_back(site_.send(server_roles[index], server_roles[server_a],
                               server(index).evaluate(probe, {}, {std::chrono::seconds(600)})));
    }
    return server(server_a).answer(all);
  }

  Answer answer(Probe probe) {
    const SecretBytes bytes = site_.bytes_from("gate", std::move(probe));
    return answer({bytes, bytes, bytes});
  }

  test::OpenSite site_{protocol(),
                       fetool::Setup::with_fresh_id(
                           "trio", {{"length", 2}, {"metric", "cosine"}, {"threshold", 0.9}})};
};

TEST_F(TrioServers, AProbeThatIsIllFormedIsRefusedAndStillCounted) {
  store::Devices(server(server_c).database()).set_rights("gate", {.quota = 4});
  EXPECT_EQ(answer(honest_probe()).probes, 1);
  // A longer vector, a word that is no bit, and shares that are not on a line.
  for (const auto& [word, at_a, at_b] : {std::tuple{10, 1U, 1U}, {0, 2U, 2U}, {0, 1U, 0U}}) {
    Probe probe = honest_probe();
    probe.bits.words[server_a][word] += at_a;
    probe.bits.words[server_b][word] += at_b;
    test::expect_error(Failure::refused, "ill formed", [&] { answer(probe); });
  }
  test::expect_error(Failure::refused, "over its quota", [&] { answer(honest_probe()); });
}

TEST(TrioSearch, EachShardHasStreamsOfItsOwn) {
  const Search whole{.slicing = {1, 1, 8, {16}}, .shards = 2};
  const auto first_words = [](const Search& search) {
    return draw_words(search.keys_from({}).holders_stream(Use::word_seal, 0), 4);
  };
  EXPECT_NE(first_words(whole.part(0, 8)), first_words(whole.part(1, 8)));
  EXPECT_NE(first_words(whole.part(0, 8)), first_words(whole));
}

TEST_F(TrioServers, AProbeUnderAnOldNameAndStampIsANewSearch) {
  store::Devices(server(server_b).database()).set_rights("gate", {.quota = 2});
  const Probe first = honest_probe();
  Probe second = honest_probe();
  second.name = first.name;
  second.stamp = first.stamp;
  EXPECT_NE(answer(first).head.label, answer(second).head.label);
  test::expect_error(Failure::refused, "over its quota", [&] { answer(second); });
}

TEST_F(TrioServers, AnEnrollerCannotSpendAPersonsQuota) {
  const SecretBytes bytes = site_.bytes_from("enroller", honest_probe("alice"));
  test::expect_error(Failure::refused, "only a gate may", [&] { answer({bytes, bytes, bytes}); });
}

TEST_F(TrioServers, AllThreeMustBeGivenOneMessage) {
  const Probe probe = honest_probe();
  const SecretBytes one = site_.bytes_from("gate", probe);
  test::expect_error(Failure::bad_input, "for different probes",
                     [&] { answer({one, one, site_.bytes_from("gate", probe)}); });
}

TEST_F(TrioServers, AnotherDeviceCannotSignTheBoxesAsItsOwn) {
  const SecretBytes bytes = site_.bytes_from("gate", honest_probe());
  FileReader file(Source::from_memory(bytes, "probe"));
  const Message message(file, site_.party("gate").identity().public_part());
  MemorySink lifted;
  MessageWriter writer(lifted, message.header(), site_.party("enroller").identity());
  for (std::size_t chunk = 0; chunk < message.chunks().size(); ++chunk) {
    writer.chunk(message.chunks()[chunk]);
  }
  writer.finish();
  test::expect_error(Failure::bad_input, "was not sealed to server-a by enroller",
                     [&] { Envelope(lifted.view(), "probe").open<Probe>(server(server_a)); });
}

TEST(TrioRoutes, NoneCarriesARepairOrANewThreshold) {
  int found = 0;
  for (const Exchange& exchange : protocol().exchanges) {
    for (const Step& step : exchange.steps) {
      if (step.makes == &RepairPart::kind || step.result == typeid(Tuned)) {
        EXPECT_TRUE(exchange.starters.empty());
        ++found;
      }
    }
  }
  EXPECT_EQ(found, 2);
}

}  // namespace
}  // namespace fetool::trio
