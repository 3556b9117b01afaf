#include <algorithm>

#include <sys/ioctl.h>
#include <unistd.h>

#include "core/format/file_stream.hpp"
#include "core/format/file_writer.hpp"
#include "support/support.hpp"

namespace fetool {
namespace {

using Texts = std::vector<std::string>;

Header sample_header() {
  return {"ciphertext", {"rlwe", "0123", {{"length", 3}}}};
}

Passphrase fixed_passphrase(const std::string& text) {
  return {[text](const std::string&, bool) { return SecretBytes(text.begin(), text.end()); }, true};
}

std::string container_of(const Texts& chunks, Passphrase* passphrase = nullptr) {
  MemorySink sink;
  FileWriter writer(sink, sample_header(), passphrase);
  for (const std::string& chunk : chunks) {
    writer.chunk(bytes_of(chunk));
  }
  writer.finish();
  return std::string(text_of(sink.view()));
}

enum Reading { one_by_one, held, copied };

Texts chunks_of(FileReader& reader, Reading reading) {
  Texts chunks;
  if (reading != one_by_one) {
    const HeldChunks all = reading == held ? reader.hold_chunks() : reader.copy_public_chunks();
    for (std::size_t i = 0; i < all.size(); ++i) {
      chunks.emplace_back(text_of(all[i]));
    }
  }
  while (auto chunk = reader.next_fields()) {
    chunks.emplace_back(text_of(chunk->rest()));
  }
  return chunks;
}

Texts chunks_of(const std::string& file, Reading reading, Passphrase* passphrase = nullptr) {
  FileReader reader(Source::from_memory(bytes_of(file), "x"));
  if (passphrase != nullptr) {
    reader.unlock(*passphrase);
  }
  return chunks_of(reader, reading);
}

// With `headers_first`, no file is read until the stream has been followed to its end.
std::vector<Texts> files_of(Source source, Reading reading, bool headers_first) {
  FileStream stream(std::move(source), CopyTo::memory_or_disk);
  std::deque<FileReader> unread;
  std::vector<Texts> files;
  while (auto file = stream.next_file()) {
    if (headers_first) {
      unread.push_back(std::move(*file));
    } else {
      files.push_back(chunks_of(*file, reading));
    }
  }
  for (FileReader& file : unread) {
    files.push_back(chunks_of(file, reading));
  }
  return files;
}

void expect_refused(const std::string& file, std::string_view cause = "x: ") {
  for (const Reading reading : {one_by_one, held, copied}) {
    test::expect_error(Failure::bad_input, cause, [&] { chunks_of(file, reading); });
  }
}

TEST(Container, RoundTripsWithAlignedChunksAndAPredictedSize) {
  const Texts chunks{"", "one", std::string(40, 'a'), std::string(41, 'b')};
  const std::string file = container_of(chunks);
  EXPECT_EQ(chunks_of(file, one_by_one), chunks);
  EXPECT_EQ(chunks_of(file, held), chunks);
  EXPECT_EQ(file.find("one") % 64, 0U);
  EXPECT_EQ(predict_file_size(sample_header(), {{0}, {3}, {40}, {41}}), file.size());
}

TEST(Container, EveryFlippedBitAndEveryCutIsRefused) {
  const std::string file = container_of({"first", "second"});
  for (std::size_t bit = 0; bit < 8 * file.size(); ++bit) {
    std::string flipped = file;
    flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ (1 << bit % 8));
    expect_refused(flipped);
  }
  for (std::size_t size = 0; size < file.size(); ++size) {
    expect_refused(file.substr(0, size));
  }
  expect_refused(file + '\n', "bytes after its end");
  expect_refused(file + file, "joined together");
}

TEST(Container, AChunkFromAnotherFileIsRefused) {
  const std::string first = container_of({"aaaa", "bbbb"});
  const std::string second = container_of({"cccc", "dddd"});
  const std::size_t seam = first.find("aaaa") + 4;
  expect_refused(first.substr(0, seam) + second.substr(seam), "do not belong together");
}

TEST(Container, ANewerVersionIsNamed) {
  std::string file = container_of({});
  file[container::magic.size()] = 2;
  expect_refused(file, "format version 2");
}

TEST(Container, APassphraseHidesChunksAndNoOtherOpensThem) {
  Passphrase right = fixed_passphrase("right");
  Passphrase again = fixed_passphrase("right");
  Passphrase wrong = fixed_passphrase("wrong");
  const Texts chunks{"a secret", ""};
  const std::string file = container_of(chunks, &right);
  EXPECT_EQ(file.find("secret"), std::string::npos);
  EXPECT_NE(chunks_of(file, one_by_one), chunks_of(container_of(chunks, &right), one_by_one));
  for (const Reading reading : {one_by_one, held, copied}) {
    EXPECT_EQ(chunks_of(file, reading, &again), chunks);
    test::expect_error(Failure::bad_input, "wrong passphrase",
                       [&] { chunks_of(file, reading, &wrong); });
  }
}

TEST(Container, AProtectedChunkCannotMoveOrBecomeTheEnd) {
  const Json protection{{"nonce", std::string(32, '0')}};
  const ChunkCipher cipher(Seed(), protection, bytes_of(std::string("header")));
  const Bytes chunk = cipher.encrypt(bytes_of(std::string("text")), 1, false);
  EXPECT_TRUE(cipher.decrypt(chunk, 1, false));
  EXPECT_FALSE(cipher.decrypt(chunk, 2, false));
  EXPECT_FALSE(cipher.decrypt(chunk, 1, true));
  EXPECT_FALSE(ChunkCipher(Seed(), protection, {}).decrypt(chunk, 1, false));
}

TEST(FileStream, GivesEachFileHoweverItIsRead) {
  const test::TempFolder folder;
  const std::vector<Texts> files{{"a", ""}, {}, {std::string(70'001, 'b'), "c"}, {"d"}};
  std::string joined;
  for (const Texts& chunks : files) {
    joined += container_of(chunks);
  }
  test::write_file(folder / "x", joined);
  for (const Reading reading : {one_by_one, held, copied}) {
    for (const bool headers_first : {false, true}) {
      EXPECT_EQ(files_of(Source::open(folder / "x"), reading, headers_first), files);
      EXPECT_EQ(files_of(Source::from_memory(bytes_of(joined), "x"), reading, headers_first),
                files);
    }
  }
}

TEST(FileStream, KeepsAFileThatIsTooLongForMemory) {
  const std::vector<Texts> files{{"a", std::string((32 << 20) + 1, 'b'), "", "cc"}, {"d"}};
  const std::string joined = container_of(files[0]) + container_of(files[1]);
  EXPECT_TRUE(files_of(Source::from_memory(bytes_of(joined), "x"), copied, true) == files);
}

TEST(FileStream, RefusesEveryFlippedByteAndEveryCutInsideAFile) {
  const test::TempFolder folder;
  const std::string one = container_of({"first"});
  const auto expect_damage = [&](const std::string& bytes, std::string_view cause = "x") {
    test::write_file(folder / "x", bytes);
    for (const bool headers_first : {false, true}) {
      test::expect_error(Failure::bad_input, cause,
                         [&] { files_of(Source::open(folder / "x"), held, headers_first); });
    }
  };
  for (std::size_t place = 1; place < 2 * one.size(); ++place) {
    std::string two = one + one;
    if (place != one.size()) {
      expect_damage(two.substr(0, place));
    }
    two[place] = static_cast<char>(two[place] ^ 1);
    expect_damage(two);
  }
  expect_damage(one + one + '\n', "x (file 2): damaged: there are bytes after its end");
}

TEST(FileStream, NeitherTakesNorAwaitsAByteAfterAnEndMarker) {
  const std::string file = container_of({"first", "second"});
  for (const Reading reading : {one_by_one, held, copied}) {
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    const Descriptor writer(ends[1]);  // It stays open, so a read too many would never return.
    FileStream stream(Source::from_descriptor(Descriptor(ends[0]), "x"), CopyTo::memory);
    for (int copy = 0; copy < 3; ++copy) {
      writer.write_all(bytes_of(file), "x");
    }
    stream.file();  // Dropped unread.
    for (const std::size_t expected : {file.size(), std::size_t{0}}) {
      FileReader reader = stream.file();
      EXPECT_EQ(chunks_of(reader, reading), (Texts{"first", "second"}));
      int left = -1;
      ioctl(ends[0], FIONREAD, &left);
      EXPECT_EQ(left, expected);
    }
  }
}

TEST(JsonObject, RefusesWhatCouldMisleadOrExhaust) {
  const auto expect_cause = [](const std::string& text, std::string_view cause) {
    test::expect_error(Failure::bad_input, cause, [&] { parse_json_object(text); });
  };
  expect_cause("{\n \"a\": x}", "line 2, column 7");
  expect_cause(R"({"a": 1, "a": 2})", "twice");
  expect_cause(std::string(100'000, '['), "nested");
  expect_cause(R"({"a": 1e999})", "too large");
  expect_cause(std::string("{}\0{", 4), "line 1, column 3");
  expect_cause("[]", "not a JSON object");
  test::expect_error(Failure::bad_input, "whole number", [] {
    integer_field(parse_json_object(R"({"a": 18446744073709551615})"), "a", -5, 5);
  });
}

}  // namespace
}  // namespace fetool
