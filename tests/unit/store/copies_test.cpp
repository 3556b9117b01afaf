#include "core/store/copies.hpp"

#include <fstream>
#include <set>

#include "core/base/text.hpp"
#include "core/store/block_gallery.hpp"
#include "core/store/devices.hpp"
#include "core/store/logins.hpp"
#include "support/files_in.hpp"
#include "support/support.hpp"

namespace fetool::store {
namespace {

// A store with three people in two blocks, and a device that has been revoked.
class DamagedStore : public ::testing::Test {
 protected:
  DamagedStore() {
    const Database database(path, party_schema(), Database::Opening::or_create);
    BlockGallery::create(database, "1-key");
    Devices(database).add(Identity("gate", "gate", Seed()).public_part());
    Devices(database).revoke("gate");
    BlockGallery gallery(database, setup, 2, Access::change);
    for (const std::string id : {"alice", "bob", "carol"}) {
      gallery.name(gallery.add(1, [](FileWriter&, FileReader*, std::size_t) {}), id,
                   Enrolling::fresh);
    }
    gallery.commit();
  }

  using Question = std::function<std::string(const Database&)>;

  static std::string places(const Roster& roster) {
    std::string text = join(roster.ids, " ");
    for (const GalleryBlock& block : roster.blocks) {
      text += fmt::format(" {} {}", block.file, block.used);
      for (const std::uint32_t slot : block.live) {
        text += fmt::format(":{}", slot);
      }
    }
    return text;
  }
  BlockGallery gallery_in(const Database& database) const {
    return {database, setup, 2, Access::read};
  }

  // Counted from 0.
  std::set<std::size_t> root_pages(std::string_view tables) const {
    const Database database(path, party_schema(), Database::Opening::existing);
    std::set<std::size_t> pages;
    for (Query rows = database.query("SELECT rootpage - 1 FROM sqlite_schema"
                                     " WHERE instr(' ' || ? || ' ', ' ' || tbl_name || ' ')",
                                     tables);
         rows.next();) {
      pages.insert(rows.count(0));
    }
    return pages;
  }

  // Flips each bit of each byte in use, in the file's header and the pages of these tables and
  // their indices. The schema's long text gets one bit of every 64th byte.
  void expect_refusal_or_same_answer(std::string_view tables, const Question& ask) const {
    constexpr std::size_t header_end = 108;
    constexpr std::size_t page_size = 4096;
    const std::set<std::size_t> pages = root_pages(tables);
    const auto answer = [&] {
      return ask(Database(path, party_schema(), Database::Opening::existing));
    };
    const std::string right = answer();
    const std::string sound = test::read_file(path);
    std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
    const auto put = [&](std::size_t at, int byte) {
      file.seekp(static_cast<std::streamoff>(at)).put(static_cast<char>(byte)).flush();
    };
    std::vector<bool> schema_pages;
    for (std::size_t at = 0; at < sound.size(); at += page_size) {
      schema_pages.push_back(at == 0 || sound.find("CREATE ", at) < at + page_size);
    }
    int refusals = 0;
    for (std::size_t at = 0; at < sound.size(); ++at) {
      const std::size_t page = at / page_size;
      const bool in_schema = at >= header_end && schema_pages[page];
      const bool in_use = (sound[at] != 0 || (at > 0 && sound[at - 1] != 0)) &&
                          (at < header_end || in_schema || pages.contains(page));
      for (std::size_t bit = 0; bit < 8 && in_use; ++bit) {
        if (in_schema && at % 512 != 64 * bit) {
          continue;
        }
        put(at, sound[at] ^ 1 << bit);
        try {
          EXPECT_EQ(answer(), right) << "byte " << at << ", bit " << bit;
        } catch (const Error& error) {
          EXPECT_EQ(error.failure(), Failure::bad_input) << at << ": " << error.what();
          ++refusals;
        }
        put(at, sound[at]);
      }
    }
    EXPECT_GT(refusals, 500);
  }

  test::TempFolder folder;
  std::string path = folder / "state.db";
  fetool::Setup setup = fetool::Setup::with_fresh_id("test", Json::object());
};

TEST_F(DamagedStore, NeverGivesAnotherRosterOrForgetsARevocation) {
  expect_refusal_or_same_answer("blocks positions devices", [&](const Database& database) {
    const std::vector<Device> devices = Devices(database).list();
    return fmt::format("{} {} {}", places(gallery_in(database).roster()), devices.size(),
                       std::ranges::count(devices, true, &Device::revoked));
  });
}

TEST_F(DamagedStore, NeverPutsOnePersonElsewhere) {
  expect_refusal_or_same_answer("blocks positions", [&](const Database& database) {
    return places(gallery_in(database).roster_of("bob"));
  });
}

TEST_F(DamagedStore, LosesNoBlockToAChange) {
  // Carol's row is her position, the record's length, NULL for the rowid, and a text's length.
  std::string bytes = test::read_file(path);
  const std::size_t row = bytes.find(std::string("\x02\x03\x00\x17", 4) + "carol");
  ASSERT_NE(row, std::string::npos);
  bytes[row] ^= 4;
  test::write_file(path, bytes);
  const Database database(path, party_schema(), Database::Opening::existing);
  BlockGallery gallery(database, setup, 2, Access::change);
  test::expect_error(Failure::bad_input, "copies of the ids differ",
                     [&] { gallery.remove("alice"); });
  test::expect_error(Failure::bad_input, "copies of the ids differ", [&] { gallery.commit(); });
  EXPECT_EQ(test::files_in(folder / "gallery").size(), 2);
}

TEST_F(DamagedStore, PutsNoTemplateOnTopOfAnother) {
  const Database database(path, party_schema(), Database::Opening::existing);
  database.run("UPDATE blocks SET used = 0");
  BlockGallery gallery(database, setup, 2, Access::change);
  test::expect_error(Failure::bad_input, "does not fit its positions",
                     [&] { gallery.add(1, [](FileWriter&, FileReader*, std::size_t) {}); });
}

TEST_F(DamagedStore, NeverForgetsALockoutOrAUsedEnrolment) {
  const Tag tag = fresh_tag();
  const Person ann{"ann", tag, {{tag}}};
  {
    const Database database(path, party_schema(), Database::Opening::existing);
    People(database, Seed()).add(ann, false);
    Logins(database, {}, Time()).record_attempt("ann", false);
  }
  expect_refusal_or_same_answer("failures enrolments_seen", [&](const Database& database) {
    const Transaction undone(database);
    const auto refusal_of = [](const std::function<void()>& work) -> std::string {
      try {
        work();
      } catch (const Error& error) {
        if (error.failure() != Failure::refused) {
          throw;
        }
        return error.what();
      }
      return "allowed";
    };
    const std::string lock =
        refusal_of([&] { Logins(database, {.max_attempts = 1}, Time()).issue_challenge("ann"); });
    EXPECT_THAT(lock, ::testing::HasSubstr("for another 30 s"));
    return refusal_of([&] { People(database, Seed()).add(ann, true); });
  });
}

}  // namespace
}  // namespace fetool::store
