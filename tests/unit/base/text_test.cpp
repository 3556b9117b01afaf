#include "core/base/text.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace fetool {
namespace {

TEST(Text, PrintableMeansValidVisibleUtf8) {
  for (const char* good : {"", "alice", "../x", "a'; --", "Zoë 李 🙂"}) {
    EXPECT_TRUE(is_printable(good)) << good;
  }
  for (const char* bad : {"a\tb", "a\n", "\x1b[2J", "\x7f", "\xc2\x9b", "\xc0\xaf", "\xe2\x80",
                          "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x80\xa8", "\x80"}) {
    EXPECT_FALSE(is_printable(bad)) << escape_unprintable(bad);
  }
}

TEST(Text, EscapingLeavesOnlyPrintableText) {
  EXPECT_EQ(escape_unprintable("é\x1b[0m\n"), "é\\x1b[0m\\x0a");
  EXPECT_TRUE(rc::check(
      [](const std::string& text) { RC_ASSERT(is_printable(escape_unprintable(text))); }));
}

TEST(Text, NumbersAreDecimalAndFinite) {
  EXPECT_EQ(parse_integer("010"), 10);
  EXPECT_EQ(parse_integer("+7"), 7);
  EXPECT_EQ(parse_real("-2.5e-1"), -0.25);
  for (const char* bad : {"", "0x10", "1 ", "+-1", "nan", "inf", "1e999"}) {
    EXPECT_FALSE(parse_integer(bad)) << bad;
    EXPECT_FALSE(parse_real(bad)) << bad;
  }
  EXPECT_FALSE(parse_integer("9223372036854775808"));
}

TEST(Text, SuggestsOnlyNearSpellings) {
  const std::vector<std::string> names{"rlwe", "iris", "iris-keyserver"};
  EXPECT_EQ(suggest("rwle", names), "did you mean 'rlwe'?");
  EXPECT_EQ(suggest("iris-key", names), "did you mean 'iris-keyserver'?");
  EXPECT_EQ(suggest("face", names), "choose from rlwe, iris, iris-keyserver");
}

TEST(Text, SizesRoundToTheNextUnit) {
  EXPECT_EQ(human_size(999), "999 B");
  EXPECT_EQ(human_size(64512), "64.5 KB");
  EXPECT_EQ(human_size(999999), "1.0 MB");
}

}  // namespace
}  // namespace fetool
