#include <algorithm>
#include <atomic>
#include <csignal>
#include <thread>

#include "core/base/bytes.hpp"
#include "core/base/output_file.hpp"
#include "core/base/parallel.hpp"
#include "core/base/source.hpp"
#include "support/support.hpp"

namespace fetool {
namespace {

namespace fs = std::filesystem;

std::string long_text() {
  std::string text;
  for (int i = 0; i < 500'000; ++i) {
    text += std::to_string(i);
  }
  return text;
}

TEST(OutputFile, AppearsOnlyOnCommit) {
  const test::TempFolder folder;
  const std::string text = long_text();
  {
    OutputFile abandoned(folder / "x", {});
    abandoned.write(bytes_of(text));
  }
  EXPECT_TRUE(fs::is_empty(folder.path()));

  OutputFile file(folder / "x", {.secret = true});
  for (const std::string& piece : {std::string("a"), text, std::string("z")}) {
    file.write(bytes_of(piece));
  }
  EXPECT_FALSE(fs::exists(folder / "x"));
  file.commit();
  EXPECT_EQ(test::read_file(folder / "x"), "a" + text + "z");
  EXPECT_EQ(fs::status(folder / "x").permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST(OutputFile, LosesARaceForANameRatherThanReplace) {
  const test::TempFolder folder;
  OutputFile slow(folder / "key", {});
  test::write_file(folder / "key", "first");
  test::expect_error(Failure::usage, "already exists", [&] { slow.commit(); });
  EXPECT_EQ(test::read_file(folder / "key"), "first");
}

TEST(OutputFile, WritesThroughASymbolicLink) {
  const test::TempFolder folder;
  test::write_file(folder / "real", "old");
  fs::create_symlink("real", folder / "link");
  OutputFile file(folder / "link", {.replace = true});
  file.write(bytes_of(std::string("new")));
  file.commit();
  EXPECT_EQ(test::read_file(folder / "real"), "new");
}

TEST(ScratchName, TakesAWholeFolderWithIt) {
  const test::TempFolder folder;
  const ScratchName scratch(folder.path(), "x");
  fs::create_directories(scratch.path() + "/inner");
  for (int i = 0; i < 300; ++i) {
    test::write_file(scratch.path() + "/inner/" + std::to_string(i), "x");
  }
  remove_scratch_files();
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST(ScratchName, IsSettledOnlyOnceItsProcessIsGone) {
  const test::TempFolder folder;
  const ScratchName live(folder.path(), "x");
  test::write_file(live.path(), "live");
  test::write_file(folder / ".fetool-notes", "not a draft");
  EXPECT_EXIT(
      {
        const ScratchName dead(folder.path(), "x");
        test::write_file(dead.path(), "secret");
        std::raise(SIGKILL);
      },
      ::testing::KilledBySignal(SIGKILL), "");
  const auto entries = [&] { return std::distance(fs::directory_iterator(folder.path()), {}); };
  EXPECT_EQ(entries(), 3);
  settle_leftovers(folder.path());
  EXPECT_EQ(entries(), 2);
  EXPECT_EQ(test::read_file(live.path()), "live");
}

TEST(Source, GivesTheSameBytesHoweverTheyAreTaken) {
  const test::TempFolder folder;
  const std::string text = long_text();
  test::write_file(folder / "x", text);
  Source source = Source::open(folder / "x");
  std::string read;
  for (const std::size_t size : {1, 0, 70'000, 5, 300'000}) {
    read += text_of(source.take(size));
  }
  EXPECT_EQ(source.position(), read.size());
  read += text_of(source.hold_rest());
  EXPECT_EQ(read, text);
}

TEST(ByteReader, RefusesToReadPastTheEnd) {
  const SecretBytes bytes = ByteWriter().number(UINT64_MAX).take();
  test::expect_error(Failure::bad_input, "x: damaged", [&] { ByteReader(bytes, "x").sized(); });
}

TEST(Parallel, GivesNoTwoThreadsOneWorkerAndLetsLoopsNestOrOverlap) {
  set_thread_count(4);
  std::atomic<int> total = 0;
  const auto loops = [&] {
    for (int round = 0; round < 300; ++round) {
      std::array<std::atomic<int>, 4> inside{};
      parallel_for(9, [&](std::size_t, std::size_t worker) {
        EXPECT_EQ(inside.at(worker)++, 0);
        parallel_for(3, [&](std::size_t, std::size_t) { ++total; });
        std::this_thread::yield();
        --inside.at(worker);
      });
    }
  };
  std::thread other(loops);
  loops();
  other.join();
  EXPECT_EQ(total, 2 * 300 * 9 * 3);
}

TEST(Parallel, RunsTasksAtTheSameTime) {
  set_thread_count(3);
  std::atomic<int> started = 0;
  parallel_for(3, [&](std::size_t, std::size_t) {
    for (++started; started < 3;) {
      std::this_thread::yield();
    }
  });
  EXPECT_EQ(started, 3);
}

TEST(Parallel, RunsEachTaskOnceAndReportsTheFirstFailure) {
  set_thread_count(5);
  std::vector<int> runs(1000);
  parallel_for(runs.size(), [&](std::size_t index, std::size_t) { ++runs[index]; });
  EXPECT_EQ(std::ranges::count(runs, 1), 1000);
  test::expect_error(Failure::bad_input, "task 7.", [] {
    parallel_for(1000, [](std::size_t index, std::size_t) {
      if (index >= 7) {
        throw bad_input("task {}.", index);
      }
    });
  });
}

}  // namespace
}  // namespace fetool
