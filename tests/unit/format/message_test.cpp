#include "core/format/message.hpp"

#include "support/isa.hpp"
#include "support/support.hpp"

namespace fetool {
namespace {

class Messages : public ::testing::Test {
 protected:
  const Identity door{"door", "client", test::seed_from(1)};
  const Identity other_door{"other", "client", test::seed_from(2)};
  const Identity server{"server", "server", test::seed_from(3)};
  const Header header{"probe", {"iris", "0123"}};

  SecretBytes from_door() const {
    MemorySink sink;
    MessageWriter writer(sink, header, door);
    writer.chunk(label("open"));
    writer.sealed_chunk(server.public_part(), label("hidden"));
    writer.finish();
    return sink.take();
  }

  static FileReader open(const SecretBytes& bytes) {
    return FileReader(Source::from_memory(bytes, "x"));
  }

  // Copies a message with fresh checksums, as a forger would.
  template <class Change>
  static SecretBytes forge(const SecretBytes& bytes, Change change) {
    FileReader file = open(bytes);
    Header new_header = file.header();
    std::vector<std::string> chunks;
    while (auto chunk = file.next_fields()) {
      chunks.emplace_back(text_of(chunk->rest()));
    }
    change(new_header, chunks);
    MemorySink sink;
    FileWriter writer(sink, new_header);
    for (const std::string& chunk : chunks) {
      writer.chunk(bytes_of(chunk));
    }
    writer.finish();
    return sink.take();
  }

  static void expect_unsigned(const SecretBytes& bytes, const Identity& sender) {
    FileReader file = open(bytes);
    test::expect_error(Failure::bad_input,
                       "x: ", [&] { const Message message(file, sender.public_part()); });
  }
};

TEST_F(Messages, OnlyTheReaderOpensASealedChunk) {
  const SecretBytes bytes = from_door();
  EXPECT_EQ(text_of(bytes).find("hidden"), std::string::npos);
  FileReader file = open(bytes);
  EXPECT_EQ(claimed_sender(file), "door");
  const Message message(file, door.public_part());
  EXPECT_EQ(text_of(message.chunks()[0]), "open");
  EXPECT_EQ(text_of(message.unseal(1, server)), "hidden");
  MemorySink again;
  message.write(again);
  EXPECT_EQ(again.take(), bytes);
  test::expect_error(Failure::bad_input, "not sealed to other",
                     [&] { message.unseal(1, other_door); });
}

TEST_F(Messages, NoChangeSurvivesTheSignature) {
  const SecretBytes bytes = from_door();
  ASSERT_EQ(forge(bytes, [](auto&, auto&) {}), bytes);
  expect_unsigned(bytes, other_door);
  expect_unsigned(forge(bytes, [](Header& h, auto&) { h.kind = "enrolment"; }), door);
  expect_unsigned(forge(bytes, [](Header& h, auto&) { h.setup.id = "4567"; }), door);
  expect_unsigned(forge(bytes, [](auto&, auto& c) { c[0] = "opem"; }), door);
  expect_unsigned(forge(bytes, [](auto&, auto& c) { c[0].swap(c[1]); }), door);
  expect_unsigned(forge(bytes, [](auto&, auto& c) { c.erase(c.begin()); }), door);
  expect_unsigned(forge(bytes, [](auto&, auto& c) { c.pop_back(); }), door);
  expect_unsigned(forge(bytes, [](auto&, auto& c) { c.clear(); }), door);
}

TEST_F(Messages, ASealedChunkCannotBeSignedAgainByAnother) {
  const SecretBytes original = from_door();
  FileReader original_file = open(original);
  const Message heard(original_file, door.public_part());
  MemorySink sink;
  MessageWriter writer(sink, header, other_door);
  writer.chunk(heard.chunks()[0]);
  writer.chunk(heard.chunks()[1]);
  writer.finish();
  const SecretBytes stolen = sink.take();
  FileReader file = open(stolen);
  const Message message(file, other_door.public_part());
  test::expect_error(Failure::bad_input, "not sealed to server by other",
                     [&] { message.unseal(1, server); });
}

}  // namespace
}  // namespace fetool
