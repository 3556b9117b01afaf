#include "core/base/text.hpp"
#include "core/protocol/identification/search_plan.hpp"
#include "core/protocol/party_folder.hpp"
#include "support/site.hpp"

namespace fetool {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

struct Note {
  static constexpr MessageKind kind{"note", {"alice"}, "anyone"};

  std::string topic;
  std::optional<std::int64_t> page;
  std::array<std::uint32_t, 2> open{};
  Lazy<std::uint64_t> pieces;
  std::string secret;

  void fields(Wire& wire) {
    wire.detail("topic", topic);
    wire.detail("page", page, 1, 9);
    wire.chunk([&](Chunk& chunk) { chunk.array(open); });
    const auto piece_fields = [](Wire& part, std::uint64_t& piece) {
      part.chunk([&](Chunk& chunk) { chunk.number(piece); });
    };
    wire.each(pieces, piece_fields, 1);
    wire.sealed("bob", [&](Chunk& chunk) { chunk.text(secret); });
  }
};

// From a shard. The reader vouches for `expected`, if that is set.
struct ShardNote {
  static constexpr MessageKind kind{"shard-note", {shard_role}, "anyone"};
  static inline std::optional<VerifyingKey> expected;

  static void fields(Wire& wire) {
    identification::signer_detail(wire);
    if (expected) {
      wire.vouch(*expected);
    }
  }
};

class WireTest : public ::testing::Test {
 protected:
  Note note(std::optional<std::int64_t> page = {}) {
    return {"keys", page, {7, 8}, [this] { return each_of(numbers); }, "under the mat"};
  }

  std::vector<std::uint64_t> numbers{10, 20, 30};
  const Protocol protocol{.roles = {role<Party>("alice"), role<Party>("bob"), role<Party>("carol")},
                          .create = [](const Protocol& made, SetupFolder& folder) {
                            create_parties(made, folder, {});
                          }};
  const fetool::Setup setup = fetool::Setup::with_fresh_id("notes", Json::object());
  test::OpenSite site{protocol, setup};
};

TEST_F(WireTest, OneListOfFieldsWritesAndReads) {
  for (const std::optional<std::int64_t> page : {std::optional<std::int64_t>(), {4}}) {
    const Verified<Note> read = site.send("alice", "bob", note(page));
    EXPECT_EQ(read.sender().name, "alice");
    EXPECT_EQ(read->topic, "keys");
    EXPECT_EQ(read->page, page);
    EXPECT_THAT(read->open, ElementsAre(7, 8));
    EXPECT_EQ(read->secret, "under the mat");
    std::vector<std::uint64_t> pieces;
    for (const std::uint64_t piece : read->pieces()) {
      pieces.push_back(piece);
    }
    EXPECT_EQ(pieces, numbers);
  }
  test::expect_error(Failure::bad_input, "page", [&] { site.send("alice", "bob", note(10)); });
}

TEST_F(WireTest, ASealedChunkIsForItsReaderAlone) {
  const SecretBytes bytes = site.bytes_from("alice", note());
  EXPECT_THAT(std::string(text_of(bytes)), HasSubstr("keys"));
  EXPECT_THAT(std::string(text_of(bytes)), Not(HasSubstr("under the mat")));
  for (const char* other : {"alice", "carol"}) {
    test::expect_error(Failure::bad_input, "sealed",
                       [&] { Envelope(bytes, "note").open<Note>(site.party(other)); });
  }
}

TEST_F(WireTest, OnlyTheRolesOfItsKindMaySendAMessage) {
  test::expect_error(Failure::bad_input, "only the alice may send",
                     [&] { site.send("carol", "bob", note()); });
}

TEST_F(WireTest, AShardsMessageIsRefusedUnlessItsKeyIsVouchedFor) {
  const Identity shard("shard-0", std::string(shard_role), Seed());
  const VerifyingKey& key = shard.public_part().verifying_key;
  MemorySink bytes;
  MessageWriter(bytes, {"shard-note", setup, {{"signer", to_hex(key)}}}, shard).finish();
  const auto open_expecting = [&](std::optional<VerifyingKey> expected) {
    ShardNote::expected = expected;
    return Envelope(bytes.view(), "note").open<ShardNote>(site.party("bob")).sender().name;
  };
  EXPECT_EQ(open_expecting(key), "shard-0");
  test::expect_error(Failure::bad_input, "nothing vouches", [&] { open_expecting({}); });
  test::expect_error(Failure::bad_input, "not signed by shard-0", [&] {
    open_expecting(site.party("alice").identity().public_part().verifying_key);
  });
}

}  // namespace
}  // namespace fetool
