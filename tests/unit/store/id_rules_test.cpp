#include "core/store/id_rules.hpp"

#include "cli/input/names.hpp"
#include "support/support.hpp"

namespace fetool::test {
namespace {

TEST(IdRules, NewIdsMayBeAnyNameThatCanBeSeen) {
  for (const char* id :
       {"Ann Lee", "007", "-1", "-2.5", "+44 (20) 7946-0000", "a=b", "ann@example.org", "Lee, Ann",
        "Jose\u0301", "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627", "\u0d28\u0d4d\u200d",
        "\u845b\U000e0100\u3000\u57ce", "\u2764\ufe0f\u200d\U0001f525"}) {
    EXPECT_NO_THROW(store::check_new_id(id)) << id;
  }
}

TEST(IdRules, WhatMayBeStoredNeedNotBeFitForANewId) {
  const auto refused = [](std::string_view why, std::initializer_list<const char*> ids) {
    for (const char* id : ids) {
      SCOPED_TRACE(id);
      EXPECT_NO_THROW(store::check_id(id));
      expect_error(Failure::bad_input, why, [&] { store::check_new_id(id); });
    }
  };
  refused("with a space", {" ", " ann", "ann ", "ann\u00a0", "\u3000ann", "\u2800"});
  refused("invisible", {"\u200b", "a\u200bnn", "ann\u200d", "\u200c\u0639", "an\u00adn", "\u3164",
                        "ann\u2060", "ann\u200e", "ann\ufe0f", "ann\U000e0041", "ann\U000e0fff",
                        "a\u034fnn", "Ann\u00a0Lee", "Ann\u202fLee", "\u0639\u200c\u200c\u0639"});
  refused("formula",
          {"=1+1", "+cmd|x", "-2+3*A1", "@SUM(A1)", "\uff1d1", "\"=1\"", "a,=1", "a;@b"});
}

TEST(IdRules, IdsThatLookAlikeHaveOneAppearance) {
  for (const char* id : {"Jose\u0301 Lee", " Jos\u00e9  Lee ", "Jos\u00e9\u00a0Lee",
                         "Jose\u200b\u0301 \u2060 Lee\U000e0fff"}) {
    EXPECT_EQ(store::appearance_of(id), store::appearance_of("Jos\u00e9 Lee")) << id;
  }
  for (const char* id : {"Jose Lee", "jos\u00e9 lee", "Jos\u00e9Lee"}) {
    EXPECT_NE(store::appearance_of(id), store::appearance_of("Jos\u00e9 Lee")) << id;
  }
}

}  // namespace
}  // namespace fetool::test
