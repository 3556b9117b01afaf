#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cli/commands/hints.hpp"
#include "core/base/error.hpp"

namespace fetool::test {

// Expects `work` to throw an Error of this kind, whose message or hint contains `text`.
template <class Work>
void expect_error(Failure failure, std::string_view text, const Work& work) {
  try {
    work();
    ADD_FAILURE() << "no error; expected: " << text;
  } catch (const Error& error) {
    EXPECT_EQ(error.failure(), failure) << error.what();
    EXPECT_THAT(explain(error), ::testing::HasSubstr(std::string(text)));
  }
}

std::filesystem::path project_folder();

// A fresh folder, removed with all that it holds.
class TempFolder {
 public:
  TempFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "fetool-test-XXXXXX";
    path_ = mkdtemp(pattern.data());
  }
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

inline std::string read_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

inline void write_file(const std::string& path, std::string_view text) {
  std::ofstream(path, std::ios::binary) << text;
}

// A file of the real test data, which is no part of the project. Tests skip when it is absent.
inline std::optional<std::string> real_data(std::string_view name) {
  const char* chosen = std::getenv("FETOOL_TEST_DATA");
  const std::filesystem::path folder =
      chosen != nullptr ? chosen : project_folder() / "../shared/data";
  return std::filesystem::exists(folder / name) ? std::optional(folder / name) : std::nullopt;
}

}  // namespace fetool::test
