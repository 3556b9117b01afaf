#include "core/store/block_gallery.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include "core/base/text.hpp"
#include "support/files_in.hpp"
#include "support/support.hpp"

namespace fetool::store {
namespace {

using ::testing::ElementsAre;
using Ids = std::vector<std::string>;

// Blocks of four slots, whose one chunk is a letter for each template ever added.
class BlockGalleryTest : public ::testing::Test {
 protected:
  BlockGalleryTest() { BlockGallery::create(database, "1-key"); }

  BlockGallery open(Access access = Access::change) const { return {database, setup, 4, access}; }

  static void add(BlockGallery& gallery, const Ids& ids, bool replace = false) {
    std::int64_t position =
        gallery.add(ids.size(), [&](FileWriter& out, FileReader* earlier, std::size_t first_slot) {
          const std::string held = earlier != nullptr ? earlier->fields().text() : "";
          EXPECT_EQ(held.size(), first_slot);
          out.chunk(ByteWriter().text(held + join(ids, "")).view());
        });
    gallery.next_enrolment();
    for (const std::string& id : ids) {
      gallery.name(position++, id, replace ? Enrolling::replace : Enrolling::fresh);
    }
  }
  void enrol(const Ids& ids, bool replace = false) const {
    BlockGallery gallery = open();
    add(gallery, ids, replace);
    gallery.commit();
  }
  void remove(const std::string& id) const {
    BlockGallery gallery = open();
    gallery.remove(id);
    gallery.commit();
  }

  // Each block's letters, with a dash for each dead position.
  Ids contents() const {
    const BlockGallery gallery = open(Access::read);
    const Roster roster = gallery.roster();
    Ids blocks;
    auto id = roster.ids.begin();
    for (const GalleryBlock& block : roster.blocks) {
      const std::string held = gallery.open(block).fields().text();
      blocks.emplace_back(block.used, '-');
      for (const std::uint32_t slot : block.live) {
        EXPECT_EQ(held.substr(slot, 1), *id++);
        blocks.back()[slot] = held[slot];
      }
    }
    return blocks;
  }
  std::vector<std::filesystem::path> files() const { return test::files_in(folder / "gallery"); }

  test::TempFolder folder;
  Database database{folder / "state.db", party_schema(), Database::Opening::or_create};
  fetool::Setup setup = fetool::Setup::with_fresh_id("test", Json::object());
};

TEST_F(BlockGalleryTest, FillsTheFullestBlockThatHasRoom) {
  for (const Ids& ids : {Ids{"a", "b", "c"}, Ids{"d", "e"}, Ids{"f"}, Ids{"g"}}) {
    enrol(ids);
  }
  EXPECT_THAT(contents(), ElementsAre("abcf", "deg"));
  EXPECT_EQ(files().size(), 2);
  EXPECT_THAT(open().roster_of("g").blocks.at(0).live, ElementsAre(2));
}

TEST_F(BlockGalleryTest, NeverReusesADeadPositionAndDeletesABlockWithNoLiveOne) {
  enrol({"a", "b"});
  remove("b");
  enrol({"a"}, true);
  enrol({"c", "d"});
  EXPECT_THAT(contents(), ElementsAre("--a", "cd"));
  EXPECT_EQ(BlockGallery::dead_positions(database), 2);
  remove("a");
  EXPECT_THAT(contents(), ElementsAre("cd"));
  EXPECT_EQ(files().size(), 1);
  EXPECT_EQ(open().revision(), 5);
}

TEST_F(BlockGalleryTest, ClosingGapsKeepsThePeopleInOrderAndLeavesRoomAtTheEnd) {
  enrol({"a", "b", "c"});
  enrol({"d", "e", "f"});
  enrol({"g", "h"});
  remove("b");
  remove("d");
  {
    BlockGallery gallery = open();
    const Ids blocks{"acef", "gh"};
    auto next = blocks.begin();
    gallery.close_gaps([&](FileWriter& out) { out.chunk(ByteWriter().text(*next++).view()); });
    gallery.commit();
  }
  enrol({"i"});
  EXPECT_THAT(contents(), ElementsAre("acef", "ghi"));
  EXPECT_EQ(BlockGallery::dead_positions(database), 0);
  EXPECT_EQ(files().size(), 2);
}

TEST_F(BlockGalleryTest, AFailedChangeLeavesNothingBehind) {
  enrol({"a"});
  test::expect_error(Failure::bad_input, "'a' is enrolled already", [&] {
    BlockGallery gallery = open();
    add(gallery, {"b", "c", "d", "e"});
    add(gallery, {"a"});
  });
  test::expect_error(Failure::bad_input, "'b' is there twice", [&] {
    BlockGallery gallery = open();
    add(gallery, {"b"}, true);
    add(gallery, {"b"}, true);
  });
  test::expect_error(Failure::bad_input, "'b' is not enrolled", [&] { remove("b"); });
  test::expect_error(Failure::bad_input, "'b' is not enrolled", [&] { open().roster_of("b"); });
  EXPECT_THAT(contents(), ElementsAre("a"));
  EXPECT_EQ(files().size(), 1);
}

TEST_F(BlockGalleryTest, ACrashLeavesTheOldStateAndTheNextChangeTidiesUp) {
  enrol({"a"});
  if (fork() == 0) {
    const Database own(database.path(), party_schema(), Database::Opening::existing);
    BlockGallery gallery(own, setup, 4, Access::change);
    add(gallery, {"b"});
    _exit(0);
  }
  wait(nullptr);
  EXPECT_THAT(contents(), ElementsAre("a"));
  EXPECT_EQ(files().size(), 2);
  enrol({"c"});
  EXPECT_THAT(contents(), ElementsAre("ac"));
  EXPECT_EQ(files().size(), 1);
}

TEST_F(BlockGalleryTest, RefusesAFileThatStandsInAnothersPlace) {
  enrol({"a", "b", "c"});
  enrol({"d", "e", "f"});
  test::write_file(files()[0], test::read_file(files()[1]));
  test::expect_error(Failure::bad_input, "written under another name", [&] { contents(); });
}

}  // namespace
}  // namespace fetool::store
